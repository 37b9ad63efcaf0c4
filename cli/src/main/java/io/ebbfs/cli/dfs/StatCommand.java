package io.ebbfs.cli.dfs;

import com.google.common.base.Splitter;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-stat",
    description = {
      "Prints attributes in a format.",
      "  %%n name    %%F type     %%b bytes          %%r replication",
      "  %%u owner   %%g group    %%a mode in octal  %%A mode in letters",
      "  %%y time of change in UTC (the default)   %%Y the same in milliseconds",
      "  %%o block size          %%%% a percent sign"
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb dfs -stat /notes.txt", "  ebb dfs -stat '%%r %%b %%n' '/data/*'"})
final class StatCommand extends FileAction {
  private static final Pattern FIELD = Pattern.compile("%(.)");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  @Parameters(
      arity = "1..*",
      paramLabel = "[FORMAT] PATH...",
      hideParamSyntax = true,
      description = "The first of several is a format if it holds %% and is not a file's path.")
  private List<String> words = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    String first = words.get(0);
    boolean hasFormat =
        words.size() > 1 && first.contains("%") && shell.arguments().inEbb(first).find().isEmpty();
    String format = hasFormat ? first : "%y";
    Report.print(
        shell,
        "entries",
        report ->
            shell.forEach(
                words.subList(hasFormat ? 1 : 0, words.size()),
                place -> {
                  FileStatus status = place.listedStatus();
                  report.add(
                      place,
                      () -> print(shell.console(), format, place.name(), status),
                      new StatusJson(status));
                }));
  }

  /** The format's own tabs and line breaks are kept, and those in a name are not. */
  private static void print(Console console, String format, String name, FileStatus status) {
    for (String line : Splitter.on('\n').split(format)) {
      console.printFields(
          Splitter.on('\t')
              .splitToStream(line)
              .map(part -> fill(part, name, status))
              .toArray(String[]::new));
    }
  }

  private static String fill(String format, String name, FileStatus status) {
    return FIELD
        .matcher(format)
        .replaceAll(field -> Matcher.quoteReplacement(valueOf(field.group(), name, status)));
  }

  private static String valueOf(String field, String name, FileStatus status) {
    return switch (field) {
      case "%n" -> name;
      case "%F" -> status.getDirectory() ? "directory" : "regular file";
      case "%b" -> Long.toString(status.getLength());
      case "%r" -> Integer.toString(status.getReplication());
      case "%o" -> Long.toString(status.getBlockSize());
      case "%u" -> status.getOwner();
      case "%g" -> status.getGroup();
      case "%a" -> Integer.toOctalString(status.getMode());
      case "%A" -> Modes.letters(status.getMode());
      case "%y" -> TIME.format(Instant.ofEpochMilli(status.getModifiedMillis()));
      case "%Y" -> Long.toString(status.getModifiedMillis());
      case "%%" -> "%";
      default -> field;
    };
  }
}
