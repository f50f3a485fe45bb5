// A real C++ library, nlohmann/json, parsing and printing.
#include <nlohmann/json.hpp>
#include <string>

#include "work.h"

KEEP static void *worker(void *unused)
{
	std::string text = "[";

	for (int i = 0; i < 500; i++)
		text += R"({"id":)" + std::to_string(i * 37) +
			R"(,"tags":["a","bc",null],"at":1.5},)";
	text += "true]";
	for (long i = 0; i < amount; i++) {
		const auto document = nlohmann::json::parse(text, nullptr, false);

		if (document.size() != 501 || document.dump().size() != text.size())
			return &amount;
	}
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
