package io.ebbfs.cli.demo;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NO_SPACE;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Units;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Checks that the demo can run, and runs it in a sandbox. */
@Command(
    name = "demo",
    description = {
      "Drains a datanode of a throwaway cluster, and checks that nothing is lost.",
      "It stores a tree on five datanodes, drains one, kills and wipes it, and reads every byte"
          + " back. It works in a temporary directory (under TMPDIR), which it deletes."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb demo", "  ebb demo ~/Pictures -D dfs.blocksize=16m"})
public final class DemoCommand implements Action {
  @Parameters(
      paramLabel = "SOURCE_DIR",
      arity = "0..1",
      description = "The tree to store, which is only read (default: the running JDK).")
  private String sourceDir = System.getProperty("java.home");

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Path temp = Path.of(System.getProperty("java.io.tmpdir")).toRealPath();
    Config config = Config.of(temp, context.overrides());
    SourceTree source = SourceTree.survey(context.localPath(sourceDir));
    checkRoom(source, temp, config.get(Settings.REPLICATION));
    try (Sandbox sandbox = new Sandbox(context, temp)) {
      try {
        new Demo(context, source, sandbox).run();
      } catch (IOException e) {
        sandbox.checkOpen();
        throw e;
      }
    }
    return ExitCode.DONE;
  }

  private static void checkRoom(SourceTree source, Path temp, int replication) throws IOException {
    if (temp.startsWith(source.root())) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "The demo works in %s, and so would change %s; set TMPDIR to a directory outside it.",
          temp,
          source.root());
    }
    // The replicas, and the drained node's copies or, once that is wiped, the tree read back.
    long needed = source.bytes() * (replication + 1);
    long free = Files.getFileStore(temp).getUsableSpace();
    if (needed > free) {
      throw new EbbException(
          NO_SPACE,
          "The demo needs %s in %s, which has %s free; name a smaller tree, or set TMPDIR.",
          Units.size(needed),
          temp,
          Units.size(free));
    }
  }
}
