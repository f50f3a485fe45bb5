repo:
  namespace: libgmon
