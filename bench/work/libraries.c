/* libraries together|in-turn COUNT: loads, calls and unloads plugins/1.so up to plugins/COUNT.so.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "work.h"

static void *load_and_call(long number)
{
	char path[64];

	snprintf(path, sizeof path, "plugins/%ld.so", number);

	void *library = dlopen(path, RTLD_NOW);

	if (!library) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	((void (*)(void))dlsym(library, "entry"))();
	return library;
}

int main(int count, char **arguments)
{
	static void *loaded[32768];

	amount = count == 3 ? strtol(arguments[2], NULL, 10) : 0;
	if (amount < 1 || amount > (long)(sizeof loaded / sizeof *loaded))
		return 2;

	long at_once = strcmp(arguments[1], "together") == 0 ? amount : 1;

	for (long done = 0; done < amount; done += at_once) {
		for (long i = 0; i < at_once; i++)
			loaded[i] = load_and_call(done + i + 1);
		for (long i = 0; i < at_once; i++)
			dlclose(loaded[i]);
	}
	return 0;
}
