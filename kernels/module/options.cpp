// Picks -D and -I out of build options.
#include "kernels/module/options.hpp"

#include <boost/tokenizer.hpp>

namespace kiln::detail {

PreprocessorOptions::PreprocessorOptions(const std::string& build_options) {
  const boost::escaped_list_separator<char> words("", " \t\r\n", "\"");
  std::string option;
  for (const std::string& word : boost::tokenizer(build_options, words)) {
    option += word;
    if (option == "-D" || option == "-I") continue;
    if (option.starts_with("-I")) folders.push_back(option.substr(2));
    if (option.starts_with("-D")) {
      if (option.find('=') == std::string::npos) option += "=1";
      option[option.find('=')] = ' ';
      defines.push_back(option.substr(2));
    }
    option.clear();
  }
}

}  // namespace kiln::detail
