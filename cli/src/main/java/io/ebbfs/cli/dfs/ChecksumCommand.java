package io.ebbfs.cli.dfs;

import io.ebbfs.common.Checksums;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-checksum",
    description = {
      "Prints the CRC32C of each file's bytes.",
      "It reads the whole file, and does not depend on the size of its blocks."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -checksum /data/a.csv /archive/a.csv"})
final class ChecksumCommand extends FileAction {
  /** HDFS's name for the same value. */
  private static final String ALGORITHM = "COMPOSITE-CRC32C";

  @Parameters(arity = "1..*", paramLabel = "PATH", description = "Paths or patterns.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    Report.print(
        shell,
        "entries",
        report ->
            shell.readEach(
                paths,
                file -> {
                  String checksum = checksumOf(file);
                  report.add(
                      file,
                      () -> shell.console().printFields(file.toString(), ALGORITHM, checksum),
                      json -> {
                        json.writeStringField("algorithm", ALGORITHM);
                        json.writeStringField("checksum", checksum);
                      });
                }));
  }

  private static String checksumOf(EbbPlace file) throws IOException {
    try (InputStream in = file.open()) {
      return HexFormat.of().toHexDigits(Checksums.of(in));
    }
  }
}
