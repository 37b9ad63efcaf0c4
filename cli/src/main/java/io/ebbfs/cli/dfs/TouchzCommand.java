package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-touchz",
    description = {
      "Makes empty files.",
      "An empty file that exists gets the present time. Any other is left alone."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -touchz /data/_SUCCESS"})
final class TouchzCommand extends FileAction {
  @Parameters(arity = "1..*", paramLabel = "PATH", description = "The files.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) {
    for (String path : paths) {
      shell.failures().attempt(() -> touch(shell.client(), shell.arguments().inEbb(path)));
    }
  }

  private static void touch(EbbClient client, EbbPlace file) throws IOException {
    if (file.find().isEmpty()) {
      file.store(InputStream.nullInputStream(), 0, false);
    } else if (file.status().getDirectory()) {
      throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory.", file);
    } else if (!file.isEmpty()) {
      throw new EbbException(ALREADY_EXISTS, "%s is not empty; delete it first.", file);
    } else {
      client.setModified(file.path(), Instant.now());
    }
  }
}
