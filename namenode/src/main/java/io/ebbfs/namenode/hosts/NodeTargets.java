package io.ebbfs.namenode.hosts;

import static com.google.common.base.Preconditions.checkArgument;
import static io.ebbfs.namenode.hosts.HostsFile.quote;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.ebbfs.common.EbbException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Finds the datanodes that the targets of a command mean. It never uses DNS. */
public final class NodeTargets {
  private static final int MAX_TARGET_LENGTH = 600;
  private static final int MAX_EXPANSIONS = 10_000;
  private static final Pattern RANGE = Pattern.compile("\\{(\\d{1,9})\\.{2,3}(\\d{1,9})}");
  private static final String RACK = "rack:";
  private static final String POOL = "pool:";
  private static final String DEFAULT_POOL = "default";

  private final Collection<HostIdentity> known;
  private final NodeIndex byEntry;
  private final ImmutableListMultimap<String, HostIdentity> byRack;

  private NodeTargets(Collection<HostIdentity> known) {
    this.known = known;
    this.byEntry = new NodeIndex(known);
    this.byRack = Multimaps.index(known, HostIdentity::rack);
  }

  /**
   * Each node that a target means, once, in the order of the targets. A target is a hosts-file
   * entry, {@code rack:/r1} or {@code pool:default}, and may hold ranges such as {@code {1...4}}.
   */
  public static List<HostIdentity> select(List<String> targets, Collection<HostIdentity> known)
      throws EbbException {
    NodeTargets nodes = new NodeTargets(known);
    Set<HostIdentity> selected = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>();
    for (String target : targets) {
      try {
        for (String one : expand(CharMatcher.whitespace().trimFrom(target))) {
          if (seen.add(one)) {
            selected.addAll(nodes.matching(one, target));
          }
        }
      } catch (IllegalArgumentException e) {
        throw new EbbException(
                INVALID_ARGUMENT, "%s is not a valid target; %s.", quote(target), e.getMessage())
            .causedBy(e);
      }
    }
    return List.copyOf(selected);
  }

  private Collection<HostIdentity> matching(String one, String target) throws EbbException {
    if (one.startsWith(RACK)) {
      String rack = "/" + CharMatcher.is('/').trimFrom(one.substring(RACK.length()));
      if (!byRack.containsKey(rack)) {
        List<String> racks = byRack.keySet().stream().map(name -> RACK + name).toList();
        throw noMatch(one, target, NodeIndex.hint(one, racks));
      }
      return byRack.get(rack);
    }
    if (one.startsWith(POOL)) {
      List<String> pools = known.isEmpty() ? List.of() : List.of(POOL + DEFAULT_POOL);
      if (!pools.contains(one)) {
        throw noMatch(one, target, NodeIndex.hint(one, pools));
      }
      return known;
    }
    HostEntry entry = HostEntry.parse(one);
    if (!byEntry.matchesAny(entry)) {
      throw noMatch(one, target, byEntry.hintFor(entry));
    }
    return byEntry.matching(entry);
  }

  private static EbbException noMatch(String one, String target, String hint) {
    String origin = one.equals(target) ? "" : " (from " + quote(target) + ")";
    return new EbbException(NOT_FOUND, "%s%s matches no datanode; %s.", quote(one), origin, hint);
  }

  private static List<String> expand(String target) {
    checkArgument(
        target.length() <= MAX_TARGET_LENGTH, "the limit is %s characters", MAX_TARGET_LENGTH);
    checkArgument(
        CharMatcher.anyOf("{}").matchesNoneOf(RANGE.matcher(target).replaceAll("")),
        "expected a range such as dn{1...4}");
    List<List<String>> parts = new ArrayList<>();
    long expansions = 1;
    int done = 0;
    for (Matcher range = RANGE.matcher(target); range.find(); done = range.end()) {
      int first = Integer.parseInt(range.group(1));
      int last = Integer.parseInt(range.group(2));
      checkArgument(first <= last, "put the lower number of a range first");
      expansions *= last - first + 1;
      checkArgument(
          expansions <= MAX_EXPANSIONS, "a pattern may stand for up to %s names", MAX_EXPANSIONS);
      int width = range.group(1).startsWith("0") ? range.group(1).length() : 0;
      parts.add(List.of(target.substring(done, range.start())));
      parts.add(
          IntStream.rangeClosed(first, last)
              .mapToObj(number -> Strings.padStart(Integer.toString(number), width, '0'))
              .toList());
    }
    parts.add(List.of(target.substring(done)));
    return Lists.cartesianProduct(parts).stream().map(each -> String.join("", each)).toList();
  }
}
