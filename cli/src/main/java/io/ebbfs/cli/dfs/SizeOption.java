package io.ebbfs.cli.dfs;

import io.ebbfs.common.text.Units;
import picocli.CommandLine.Option;

/** The {@code -h} of the commands that print sizes. */
final class SizeOption {
  @Option(names = "-h", description = "Prints sizes such as 1.5 M, not in bytes.")
  private boolean human;

  String format(long bytes) {
    return human ? Units.size(bytes).replaceFirst("( |i)B$", "") : Long.toString(bytes);
  }
}
