package io.ebbfs.cli.bucket;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "retain",
    description = {
      "Keeps a version from any purge, expiry or recursive delete until a date.",
      "Only an admin can shorten a retention."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version retain /tables/a.csv VERSION --until 2035-01-01",
      "  ebb version retain /tables/a.csv VERSION --until 2035-01-01T12:00:00+01:00"
    })
final class RetainCommand implements Action {

  private static final DateTimeFormatter DATE =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffsetId()
          .optionalEnd()
          .optionalEnd()
          .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
          .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  @Mixin private OneVersion version = new OneVersion();

  @Option(
      names = "--until",
      required = true,
      paramLabel = "DATE",
      description =
          "A date, which means its start, or a date and time. It is in UTC unless it says"
              + " otherwise.")
  private String until = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    Instant end = end();
    if (end.isBefore(Instant.now())) {
      context.console().warn(end + " has passed, so it protects nothing.");
    }
    return version.change(
        context,
        (buckets, path, id) -> buckets.retain(path, id, end),
        changed -> OneVersion.name(changed) + " is retained until " + end + ".");
  }

  private Instant end() {
    try {
      OffsetDateTime end = OffsetDateTime.parse(until.strip().replace(' ', 'T'), DATE);
      if (end.getYear() >= 1970 && end.getYear() <= 9999) {
        return end.toInstant();
      }
    } catch (DateTimeParseException e) {
      // Its words are about the pattern.
    }
    throw new UsageException(
        "--until cannot be '%s': expected a date from 1970 to 9999, such as 2035-01-31 or"
            + " 2035-01-31T12:00:00Z",
        until);
  }
}
