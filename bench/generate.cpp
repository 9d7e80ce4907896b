// Writes a benchmark input to standard output: quern_generate SHAPE ROWS [NAME=NUMBER...]

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "shapes.h"

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  quern::bench::ShapeOptions options;
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    options[words[i].substr(0, equals)] = std::stoull(words[i].substr(equals + 1));
  }
  quern::bench::generate(words.at(0), std::stoull(words.at(1)), options,
                         [](std::string_view text) { std::cout << text; });
  return std::cout.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "usage: quern_generate SHAPE ROWS [NAME=NUMBER...]: " << error.what() << '\n';
  return 2;
}
