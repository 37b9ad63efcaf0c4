package io.ebbfs.common.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import io.ebbfs.common.Limits;
import io.ebbfs.common.text.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Parsers for the kinds of value that settings have. */
final class Values {
  static final String DEFAULT_SCAN_HOURS = "504";

  private static final Splitter LIST = Splitter.onPattern("[,;\\s]").omitEmptyStrings();
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}\\p{M}_.-]{1,253}");
  private static final Pattern RACK = Pattern.compile("(/[\\p{L}\\p{N}\\p{M}_.-]{1,63}){1,8}");

  private static final Pattern OTHER_SEPARATOR = Pattern.compile(";\\s*/|[^,\\s]\\s+/");
  private static final Pattern TRAILING_COMMENT = Pattern.compile("\\s#");

  /** What a shell or Hadoop would interpret, and would here become part of a directory's name. */
  private static final Pattern UNEXPANDED = Pattern.compile("^[\"'~$\\[\\p{Pi}]|\\$\\{|^\\w+://");

  private Values() {}

  static int positive(String text) {
    Integer value = Ints.tryParse(text);
    checkArgument(value != null && value > 0, "expected a whole number above 0");
    return value;
  }

  static int replication(String text) {
    int copies = positive(text);
    checkArgument(copies <= Limits.MAX_REPLICATION, "the most is %s", Limits.MAX_REPLICATION);
    return copies;
  }

  static double share(String text) {
    Double value = Doubles.tryParse(text);
    checkArgument(value != null && value > 0 && value <= 1, "expected a share above 0, up to 1");
    return value;
  }

  static boolean flag(String text) {
    boolean on = text.equalsIgnoreCase("true");
    checkArgument(on || text.equalsIgnoreCase("false"), "expected true or false");
    return on;
  }

  static long logFileSize(String text) {
    long bytes = Units.parseSize(text);
    checkArgument(bytes >= 1024, "expected a size of at least 1k, such as 32m");
    return bytes;
  }

  static long blockSize(String text) {
    long bytes = Units.parseSize(text);
    checkArgument(
        Limits.isBlockSize(bytes),
        "expected a multiple of 4k, up to %s",
        Units.size(Limits.MAX_BLOCK_BYTES));
    return bytes;
  }

  static Duration seconds(String text) {
    return period(text, ChronoUnit.SECONDS);
  }

  /** As in HDFS, a bare number is minutes. */
  static Duration tokenLifetime(String text) {
    Duration time = Units.parseTime(text, ChronoUnit.MINUTES);
    checkArgument(
        time.toSeconds() >= 1 && time.compareTo(Duration.ofDays(1)) <= 0, "expected 1s to 1d");
    return time;
  }

  static Duration retryTime(String text) {
    Duration time = Units.parseTime(text, ChronoUnit.SECONDS);
    checkArgument(
        time.compareTo(Limits.MAX_RETRY_FOR) <= 0,
        "expected at most %s",
        Units.time(Limits.MAX_RETRY_FOR));
    return time;
  }

  static Duration millis(String text) {
    return period(text, ChronoUnit.MILLIS);
  }

  /** Empty for never. As in HDFS, a negative value means that, and zero the default. */
  static Optional<Duration> scanPeriod(String text) {
    if (text.equalsIgnoreCase("off")) {
      return Optional.empty();
    }
    boolean negative = text.startsWith("-");
    Duration time = Units.parseTime(text.substring(negative ? 1 : 0), ChronoUnit.HOURS);
    if (time.isZero()) {
      return scanPeriod(DEFAULT_SCAN_HOURS);
    }
    return negative ? Optional.empty() : Optional.of(time);
  }

  private static Duration period(String text, ChronoUnit bareUnit) {
    Duration time = Units.parseTime(text, bareUnit);
    checkArgument(time.toMillis() > 0, "expected at least 1ms");
    return time;
  }

  static HostAndPort address(String text) {
    String expected = "expected host:port, such as 127.0.0.1:8020";
    HostAndPort address;
    try {
      address = HostAndPort.fromString(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(expected, e);
    }
    checkArgument(address.hasPort() && isHost(address.getHost()), expected);
    return address;
  }

  static String host(String text) {
    String host = text.replaceFirst("^\\[(.*)]$", "$1");
    checkArgument(isHost(host), "expected a host name or an IP address, without a port");
    return host;
  }

  private static boolean isHost(String text) {
    return NAME.matcher(text).matches() || InetAddresses.isInetAddress(text);
  }

  /** Two namenodes, as in "nn1=host1:8020, nn2=host2:8020". */
  static List<NamenodeAddress> namenodes(String text) {
    String expected = "expected two namenodes, such as nn1=host1:8020,nn2=host2:8020";
    List<NamenodeAddress> pair = new ArrayList<>();
    for (String one : LIST.split(text.replaceAll("\\s*=\\s*", "="))) {
      int split = one.indexOf('=');
      checkArgument(split > 0, expected);
      pair.add(
          new NamenodeAddress(name(one.substring(0, split)), address(one.substring(split + 1))));
    }
    checkArgument(pair.size() == 2, expected);
    checkArgument(
        !pair.get(0).id().equals(pair.get(1).id())
            && !pair.get(0).address().equals(pair.get(1).address()),
        "the two namenodes need different names and addresses");
    return List.copyOf(pair);
  }

  static List<HostAndPort> addresses(String text) {
    List<HostAndPort> addresses = LIST.splitToStream(text).map(Values::address).toList();
    checkArgument(!addresses.isEmpty(), "expected addresses such as host1:2181,host2:2181");
    return addresses;
  }

  static String znode(String text) {
    checkArgument(RACK.matcher(text).matches(), "expected a path such as /ebb");
    return text;
  }

  static String name(String text) {
    checkArgument(NAME.matcher(text).matches(), "expected letters, digits, '.', '-' and '_'");
    return text;
  }

  static String rack(String text) {
    String rack = text.startsWith("/") ? text : "/" + text;
    checkArgument(RACK.matcher(rack).matches(), "expected a rack such as /r1");
    return rack;
  }

  /** A relative path starts at the conf directory, so that it means the same from anywhere. */
  static Path path(String text, Path confDir) {
    String path = text.replaceFirst("^file:(//(?=/)|(?!//))", "");
    checkArgument(!TRAILING_COMMENT.matcher(path).find(), "put a comment on a line of its own");
    checkArgument(
        !UNEXPANDED.matcher(path).find(),
        "expected a plain local path, without quotes, ~, variables or a [storage type]");
    return confDir.resolve(path).normalize();
  }

  static List<Path> paths(String text, Path confDir) {
    checkArgument(!OTHER_SEPARATOR.matcher(text).find(), "put commas between directories");
    List<Path> paths =
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .splitToStream(text)
            .map(each -> path(each, confDir))
            .toList();
    checkArgument(!paths.isEmpty(), "expected directories with commas between them");
    checkArgument(paths.stream().distinct().count() == paths.size(), "it names a directory twice");
    return paths;
  }
}
