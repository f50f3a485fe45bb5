/* burner MILLISECONDS [kill|orphan|linger] uses that much CPU time, and ends in that way. */
#include "subject.h"

int main(int count, char **arguments)
{
	const char *ending = count > 2 ? arguments[2] : "";

	operands = arguments + 1;
	if (strcmp(ending, "orphan") == 0 && fork() != 0)
		return 0;
	work(number(0));
	if (strcmp(ending, "kill") == 0)
		raise(SIGKILL);
	if (strcmp(ending, "linger") == 0) {
		close(STDOUT_FILENO);
		getchar();
		work(number(0));
	}
	return 0;
}
