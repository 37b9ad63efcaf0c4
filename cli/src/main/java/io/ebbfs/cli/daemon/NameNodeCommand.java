package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAME_DIR;

import com.google.common.primitives.Booleans;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.NameNode;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Formats or runs a namenode. */
@Command(
    name = "namenode",
    description = "Runs a namenode in the foreground until SIGTERM, logging to standard error.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb namenode -format --conf /etc/ebb", "  ebb namenode --conf /etc/ebb"})
public final class NameNodeCommand implements Action {
  @Option(
      names = "-format",
      description = "Creates an empty file system and exits. It never overwrites one.")
  private boolean format;

  @Option(names = "-formatIfBlank", description = "Formats first if there is no file system yet.")
  private boolean formatIfBlank;

  @Option(
      names = "-restore",
      paramLabel = "BACKUP",
      description = "As -format, with the namespace that 'ebb dfsadmin -backup' saved.")
  private @Nullable String backup;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    if (Booleans.countTrue(format, formatIfBlank, backup != null) > 1) {
      throw new UsageException("Give only one of -format, -formatIfBlank and -restore");
    }
    Config config = context.config();
    Foreground foreground = Foreground.prepare(context);
    if (format) {
      NameNode.format(config);
      context.console().printf("Formatted %s; now run 'ebb namenode'.", config.get(NAME_DIR));
    } else if (backup != null) {
      NameNode.restore(config, context.localPath(backup));
      context
          .console()
          .printf("Restored %s; the namenode will start on it in safe mode.", config.get(NAME_DIR));
    } else {
      foreground.checkFree(NAMENODE_ADDRESS).run("namenode", NAMENODE_HTTP_ADDRESS, this::start);
    }
    return ExitCode.DONE;
  }

  private Daemon start(Config config) throws IOException {
    if (formatIfBlank && !NameNode.isFormatted(config)) {
      NameNode.format(config);
    }
    return NameNode.start(config);
  }
}
