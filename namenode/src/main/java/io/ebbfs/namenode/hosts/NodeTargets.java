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
  private static final CharMatcher SEVERAL = CharMatcher.anyOf(",;*?");
  private static final String RACK = "rack:";
  private static final String POOL = "pool:";

  private final NodeIndex byEntry;
  private final NodeIndex byFormerEntry;
  private final ImmutableListMultimap<String, HostIdentity> byId;
  private final ImmutableListMultimap<String, HostIdentity> byRack;
  private final ImmutableListMultimap<String, HostIdentity> byPool;

  /**
   * Takes the nodes by how they may be named.
   *
   * @param current those that any target may mean
   * @param named those that an entry means if it means no current node
   * @param all those that an id may mean
   */
  NodeTargets(
      Collection<HostIdentity> current,
      Collection<HostIdentity> named,
      Collection<HostIdentity> all) {
    this.byEntry = new NodeIndex(current);
    this.byFormerEntry = new NodeIndex(named);
    this.byId = Multimaps.index(all, HostIdentity::id);
    this.byRack = Multimaps.index(current, node -> RACK + node.rack());
    this.byPool = Multimaps.index(current, node -> POOL + node.pool());
  }

  /**
   * Each node that a target means, once, in the order of the targets. A target is a hosts-file
   * entry, an id, {@code rack:/r1} or {@code pool:old}, and may hold ranges such as {@code
   * {1...4}}.
   */
  public static List<HostIdentity> select(List<String> targets, Collection<HostIdentity> known)
      throws EbbException {
    return new NodeTargets(known, known, known).select(targets);
  }

  List<HostIdentity> select(List<String> targets) throws EbbException {
    Set<HostIdentity> selected = new LinkedHashSet<>();
    Set<String> seen = new HashSet<>();
    for (String target : targets) {
      try {
        for (String one : expand(CharMatcher.whitespace().trimFrom(target))) {
          if (seen.add(one)) {
            selected.addAll(matching(one, target));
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
    if (byId.containsKey(one)) {
      return byId.get(one);
    }
    if (one.startsWith(RACK) || one.startsWith(POOL)) {
      boolean isRack = one.startsWith(RACK);
      ImmutableListMultimap<String, HostIdentity> groups = isRack ? byRack : byPool;
      String group =
          isRack ? RACK + "/" + CharMatcher.is('/').trimFrom(one.substring(RACK.length())) : one;
      if (!groups.containsKey(group)) {
        throw noMatch(one, target, NodeIndex.hint(one, groups.keySet()));
      }
      return groups.get(group);
    }
    checkArgument(!one.startsWith("/"), "write a rack as rack:/NAME");
    checkArgument(
        SEVERAL.matchesNoneOf(one),
        "put spaces between targets, or give a range such as dn{1...4}");
    HostEntry entry = HostEntry.parse(one);
    if (!byFormerEntry.matchesAny(entry) && !byEntry.matchesAny(entry)) {
      throw noMatch(one, target, byEntry.hintFor(entry));
    }
    return (byEntry.matchesAny(entry) ? byEntry : byFormerEntry).matching(entry);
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
