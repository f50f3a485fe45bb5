/* host ROUNDS MS LIBRARY...: loads, runs and unloads each in turn, so that they share addresses. */
#include <dlfcn.h>

#include "subject.h"

COUNTED void visit(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	REQUIRE(library);
	((void (*)(long))dlsym(library, "entry"))(number(1));
	REQUIRE(dlclose(library) == 0);
}

int main(int count, char **arguments)
{
	operands = arguments + 1;
	REPEAT(number(0))
		for (int i = 3; i < count; i++)
			visit(arguments[i]);
	return 0;
}
