#include <QApplication>
#include <QCommandLineParser>
#include <csignal>
#include <iostream>

#include "runtime/files/descriptor.h"
#include "ui/window/main_window.h"

int main(int count, char** words) {
  QApplication application(count, words);
  QApplication::setOrganizationName("headrace");
  QApplication::setApplicationName("headrace-canvas");
  std::signal(SIGPIPE, SIG_IGN);

  QCommandLineParser parser;
  parser.setApplicationDescription("Draws, previews and watches Headrace pipelines.");
  parser.addHelpOption();
  parser.addPositionalArgument("FILE", "The pipeline; with --url, its name.", "[FILE]");
  parser.addOptions({{"url", "Works on this daemon, and starts none.", "URL"},
                     {"token-file", "The token for --url.", "FILE"},
                     {"ca", "The certificate to trust.", "FILE"}});
  parser.process(application);

  std::optional<headrace::daemon::Endpoint> remote;
  try {
    if (parser.isSet("url") != parser.isSet("token-file"))
      throw std::invalid_argument("--url and --token-file go together");
    if (parser.isSet("url")) {
      remote = {parser.value("url").toStdString(),
                headrace::read_file(parser.value("token-file").toStdString()),
                parser.value("ca").toStdString()};
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
  headrace::ui::MainWindow window(remote);
  window.show();
  window.open(parser.positionalArguments().value(0));
  return QApplication::exec();
}
