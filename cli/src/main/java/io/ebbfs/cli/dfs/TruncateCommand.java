package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.text.Units;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-truncate",
    description = "Cuts files to a length. What is cut off is gone.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -truncate 0 /logs/app.log", "  ebb dfs -truncate 64m '/data/part-*'"})
final class TruncateCommand extends FileAction {
  @Option(
      names = "-w",
      description =
          "Changes nothing, as the file is always ready at once; for scripts written for HDFS.")
  boolean waits;

  @Parameters(
      index = "0",
      paramLabel = "LENGTH",
      description = "Bytes to keep, such as 1500 or 64m.")
  private String size = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "PATH",
      description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    long length = length();
    Report.print(
        shell,
        "entries",
        report ->
            shell.forEach(
                paths,
                file -> {
                  shell.client().truncate(file.path(), length);
                  report.add(
                      file,
                      () -> shell.console().printf("Truncated %s to length: %d", file, length),
                      json -> json.writeNumberField("length", length));
                }));
  }

  private long length() {
    try {
      return Units.parseSize(size);
    } catch (IllegalArgumentException e) {
      throw new UsageException("Expected a length such as 1500 or 64m, not '%s'", size);
    }
  }
}
