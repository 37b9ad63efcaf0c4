package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-appendToFile",
    description = {
      "Adds local files or standard input to the end of a file, and makes that if it is missing.",
      "After a failure, the file keeps the part that had arrived."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb dfs -appendToFile monday.csv tuesday.csv /data/week.csv",
      "  tail -F app.log | ebb dfs -appendToFile --flush - /logs/app.log"
    })
final class AppendCommand extends FileAction {
  @Option(
      names = "--flush",
      description = "Lets readers see standard input whenever it pauses for 100 ms.")
  private boolean flush;

  @Parameters(
      arity = "1..*",
      paramLabel = "LOCAL... TARGET",
      hideParamSyntax = true,
      description = "What to add (- is standard input), then the file to add it to.")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException, InterruptedException {
    List<String> sources = paths.subList(0, paths.size() - 1);
    boolean piped = sources.equals(List.of("-"));
    if (sources.isEmpty()) {
      throw new UsageException("Give what to add, and then the file to add it to");
    } else if (!piped && sources.contains("-")) {
      throw new UsageException("Standard input takes one target and no other source");
    } else if (!piped && flush) {
      throw new UsageException("--flush takes standard input: -appendToFile --flush - PATH");
    }
    EbbPlace target = shell.arguments().inEbb(paths.get(paths.size() - 1));
    List<Place> files = piped ? List.of() : readableFiles(shell, sources);

    EbbOutputStream out = appendOrCreate(shell.client(), target.path());
    long start = out.position();
    InputStream stdin = shell.context().invocation().stdin();
    if (flush) {
      LiveInput.copy(stdin, out);
    } else if (piped) {
      stdin.transferTo(out);
    }
    for (Place file : files) {
      try (InputStream in = file.open()) {
        in.transferTo(out);
      }
    }
    out.close();
    if (shell.context().json()) {
      shell
          .console()
          .printJson(
              json -> {
                json.writeStringField("path", target.toString());
                json.writeNumberField("bytes", out.position() - start);
                json.writeNumberField("length", out.position());
              });
    }
  }

  /** Checked before any byte is added, as running the command again would add those twice. */
  private static List<Place> readableFiles(FileShell shell, List<String> patterns)
      throws IOException {
    List<Place> files = new ArrayList<>();
    for (String pattern : patterns) {
      files.addAll(shell.arguments().matchLocal(pattern));
    }
    for (Place file : files) {
      Place.Entry entry = file.get();
      if (entry.isDirectory()) {
        throw new EbbException(IS_A_DIRECTORY, "%s: Is a directory; name the files in it.", file);
      } else if (entry.kind() == Place.Kind.FILE) {
        file.open().close();
      }
    }
    return files;
  }

  private static EbbOutputStream appendOrCreate(EbbClient client, EbbPath path)
      throws EbbException {
    try {
      return client.append(path);
    } catch (EbbException e) {
      if (e.code() != NOT_FOUND) {
        throw e;
      }
      return client.create(path);
    }
  }
}
