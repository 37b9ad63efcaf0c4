package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.base.Splitter;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.NamenodeAddress;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the command line's paths and patterns into places. */
final class Arguments {
  private static final Pattern URI =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*)://([^/]*)(.*)", Pattern.DOTALL);
  private static final Splitter NAMES = Splitter.on('/').omitEmptyStrings();

  /** What Java puts in an argument for bytes that are not UTF-8. */
  private static final char UNDECODABLE = 0xfffd;

  private final Context context;
  private final EbbClient client;
  private final Failures failures;
  private final List<NamenodeAddress> namenodes;

  Arguments(Context context, EbbClient client, Failures failures) throws EbbException {
    this.context = context;
    this.client = client;
    this.failures = failures;
    this.namenodes = NamenodeAddress.all(context.config());
  }

  String clusterUri() {
    return "ebb://" + namenodes.get(0).address();
  }

  /** The argument as it is written, with no pattern in it. A relative path starts at the root. */
  EbbPlace inEbb(String argument) throws EbbException {
    checkNotEmpty(argument);
    Deque<String> names = new ArrayDeque<>();
    for (String name : NAMES.split(withoutCluster(argument))) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.equals(".")) {
        names.add(name);
      }
    }
    return decoded(argument, new EbbPlace(client, EbbPath.of("/" + String.join("/", names))));
  }

  LocalPlace local(String argument) throws EbbException {
    checkNotEmpty(argument);
    return decoded(argument, new LocalPlace(context.invocation().workingDir()).child(argument));
  }

  /** What a path or pattern names in Ebb, which may be nothing. */
  List<EbbPlace> findInEbb(String argument) throws IOException {
    EbbPlace literal = inEbb(argument);
    if (literal.find().isPresent()) {
      return List.of(literal);
    }
    if (!Glob.isPattern(argument)) {
      return List.of();
    }
    return Glob.expand(new EbbPlace(client, EbbPath.ROOT), literal.path().names(), failures)
        .stream()
        .map(EbbPlace.class::cast)
        .toList();
  }

  List<EbbPlace> matchInEbb(String argument) throws IOException {
    return atLeastOne(findInEbb(argument), argument, inEbb(argument));
  }

  /** As {@link #matchInEbb}, for a command that only reads the bytes. */
  List<EbbPlace> matchToRead(String argument) throws IOException {
    List<EbbPlace> here = findInEbb(argument);
    EbbPlace literal = inEbb(argument);
    return here.isEmpty() && literal.findAtPeer()
        ? List.of(literal)
        : atLeastOne(here, argument, literal);
  }

  List<? extends Place> matchLocal(String argument) throws IOException {
    LocalPlace literal = local(argument);
    if (literal.find().isPresent()) {
      return List.of(literal);
    }
    LocalPlace base = local(argument.startsWith("/") ? "/" : ".");
    List<Place> matches =
        Glob.isPattern(argument)
            ? Glob.expand(
                new LocalPlace(base.path().normalize()), NAMES.splitToList(argument), failures)
            : List.of();
    return atLeastOne(matches, argument, literal);
  }

  private static <P> List<P> atLeastOne(List<P> matches, String argument, Place literal)
      throws EbbException {
    if (matches.isEmpty()) {
      throw Glob.isPattern(argument)
          ? new EbbException(NOT_FOUND, "%s: No such file or directory, and no match.", literal)
          : new EbbException(NOT_FOUND, "%s: No such file or directory.", literal);
    }
    return matches;
  }

  private String withoutCluster(String argument) throws EbbException {
    Matcher uri = URI.matcher(argument);
    if (!uri.matches()) {
      return argument;
    }
    boolean ours =
        uri.group(2).isEmpty()
            || namenodes.stream()
                .map(namenode -> spelling(namenode.address().toString()))
                .anyMatch(spelling(uri.group(2))::equals);
    if (!ours || !uri.group(1).equalsIgnoreCase("ebb")) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s is not in this cluster, %s; pick another cluster with --conf.",
          argument,
          clusterUri());
    }
    return uri.group(3);
  }

  private static String spelling(String address) {
    return address.toLowerCase(Locale.ROOT).replaceFirst("^localhost:", "127.0.0.1:");
  }

  /** An unset shell variable must not stand for the root or the working directory. */
  private static void checkNotEmpty(String argument) throws EbbException {
    if (argument.isEmpty()) {
      throw new EbbException(INVALID_ARGUMENT, "An empty argument is not a path.");
    }
  }

  private static <P extends Place> P decoded(String argument, P place) throws EbbException {
    if (argument.indexOf(UNDECODABLE) >= 0 && place.find().isEmpty()) {
      throw new EbbException(
          INVALID_ARGUMENT, "'%s' is not valid UTF-8, as every name must be.", argument);
    }
    return place;
  }
}
