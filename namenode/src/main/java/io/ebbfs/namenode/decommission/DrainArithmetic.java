package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.proto.rows.NodeRow;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Whether new drains could finish, together with those under way. It looks at totals alone. */
public final class DrainArithmetic {
  /**
   * Why they could not.
   *
   * @param node one whose blocks could not all move
   * @param affected the terms of those blocks
   */
  public record Shortfall(String arithmetic, String remedy, NodeId node, Set<Terms> affected) {
    /** For a drain that starts all the same. */
    public String warning() {
      return "The drain will wait, as %s. %s.".formatted(arithmetic, remedy);
    }
  }

  private final Remainder remainder;
  private final Census census;
  private final Map<Terms, Integer> keepers = new HashMap<>();

  public DrainArithmetic(Remainder remainder) {
    this.remainder = remainder;
    this.census = remainder.census();
  }

  /** Judges these new drains together with the earlier ones that were not forced. */
  public Optional<Shortfall> judge(List<NodeRow> asked) {
    if (asked.isEmpty()) {
      return Optional.empty();
    }
    Stream<NodeRow> promised =
        remainder.rows().stream().filter(row -> isEvacuating(row) && !row.getDrain().getForced());
    List<NodeRow> leaving = Stream.concat(asked.stream(), promised).toList();
    Stream<Set<String>> scopes =
        Stream.concat(
            Stream.of(Set.of()),
            leaving.stream()
                .flatMap(row -> census.of(idOf(row)).held().keySet().stream())
                .map(this::poolsOf));
    return leaving.stream()
        .flatMap(row -> tooFewNodes(row).stream())
        .findFirst()
        .or(
            () ->
                scopes.distinct().flatMap(in -> tooLittleSpace(leaving, in).stream()).findFirst());
  }

  private Set<String> poolsOf(Terms terms) {
    return remainder.strictPools(terms.policy());
  }

  private int keepersOf(Terms terms) {
    return keepers.computeIfAbsent(terms, remainder::keepers);
  }

  private int copiesOf(Terms terms) {
    return remainder.topology().requiredCopies(terms.replication());
  }

  private Optional<Shortfall> tooFewNodes(NodeRow row) {
    NodeCensus node = census.of(idOf(row));
    Map<Terms, Total> held = node.blockListKnown() ? node.held() : census.blocks();
    Predicate<Terms> isShort = terms -> copiesOf(terms) > keepersOf(terms);
    Terms worst =
        held.keySet().stream()
            .filter(isShort)
            .max(Comparator.comparingInt(terms -> copiesOf(terms) - keepersOf(terms)))
            .orElse(null);
    if (worst == null) {
      return Optional.empty();
    }
    Set<String> pools = poolsOf(worst);
    Set<Terms> affected =
        held.keySet().stream()
            .filter(isShort.and(terms -> poolsOf(terms).equals(pools)))
            .collect(toSet());
    int remaining = keepersOf(worst);
    long inService =
        remainder.rows().stream()
            .filter(each -> remainder.isEligible(each) || isEvacuating(each))
            .filter(each -> Remainder.isWithin(each, pools))
            .count();
    long leaving = inService - remainder.takers(pools).size();
    Sidelined sidelined = remainder.sidelined(pools);
    String arithmetic =
        "%s %s %s whose replication calls for %s%s, but %s would remain (%d in service, less %d leaving)%s"
            .formatted(
                nameOf(row),
                node.blockListKnown() ? "holds" : "may hold any of",
                count(sum(held, affected::contains).blocks(), "block"),
                count(copiesOf(worst), "datanode"),
                within(pools),
                remaining == 0 ? "none" : "only " + count(remaining, "datanode"),
                remaining + leaving,
                leaving,
                sidelined.clause());
    String add =
        "add "
            + count(copiesOf(worst) - remaining, "datanode")
            + (pools.isEmpty() ? "" : " there")
            + (remaining == 0 ? "" : " or lower those files' replication");
    return Optional.of(
        new Shortfall(
            arithmetic, sidelined.remedyOr(add) + orRelax(affected), idOf(row), affected));
  }

  /** Judges the blocks that are confined to these pools, or with none given, all blocks. */
  private Optional<Shortfall> tooLittleSpace(List<NodeRow> leaving, Set<String> pools) {
    Predicate<Terms> confined =
        terms ->
            pools.isEmpty() || (!poolsOf(terms).isEmpty() && pools.containsAll(poolsOf(terms)));
    List<NodeRow> takers = remainder.takers(pools);
    long everything = sum(census.blocks(), confined).bytes();
    long lackedByAll = 0;
    long room = 0;
    boolean fillBinds = false;
    for (NodeRow row : takers) {
      NodeCensus node = census.of(idOf(row));
      // However large a node is, it takes no block twice.
      long lacked = everything - sum(node.held(), confined).bytes();
      lackedByAll += lacked;
      room += node.blockListKnown() ? Math.min(node.movableBytes(), lacked) : lacked;
      fillBinds |= node.movableBytes() < Math.min(node.remainingBytes(), lacked);
    }
    long held = leaving.stream().mapToLong(row -> bytesToPlace(row, confined)).sum();
    // Some of what is held may have its copies already, as after a cancelled drain.
    long needed = Math.min(held, lackedByAll);
    if (needed <= room) {
      return Optional.empty();
    }
    Sidelined sidelined = remainder.sidelined(pools);
    String arithmetic =
        "%s must move%s, but the %s that would remain can take only %s%s%s"
            .formatted(
                size(needed),
                within(pools),
                count(takers.size(), "datanode"),
                size(room),
                fillBinds ? " before they are as full as " + Settings.MOVE_MAX_FILL.key() : "",
                sidelined.clause());
    NodeId node =
        idOf(
            leaving.stream()
                .filter(row -> bytesToPlace(row, confined) > 0)
                .findFirst()
                .orElseThrow());
    Set<Terms> affected =
        census.of(node).held().keySet().stream().filter(confined).collect(toSet());
    String remedy =
        sidelined.remedyOr("add or free " + size(needed - room))
            + (pools.isEmpty() ? "" : orRelax(affected));
    return Optional.of(new Shortfall(arithmetic, remedy, node, affected));
  }

  /** A block that will ask for fewer copies than it has now may not have to move. */
  private long bytesToPlace(NodeRow row, Predicate<Terms> confined) {
    NodeCensus node = census.of(idOf(row));
    Total certain = sum(node.held(), confined.and(terms -> terms.replication() == copiesOf(terms)));
    return Math.min(certain.bytes(), node.bytesToMove());
  }

  private static Total sum(Map<Terms, Total> totals, Predicate<Terms> wanted) {
    return totals.entrySet().stream()
        .filter(each -> wanted.test(each.getKey()))
        .map(Map.Entry::getValue)
        .reduce(Total.NONE, Total::plus);
  }

  private static String within(Set<String> pools) {
    return pools.isEmpty()
        ? ""
        : " within pool " + String.join(" or ", pools) + " by a strict policy";
  }

  private String orRelax(Set<Terms> affected) {
    return affected.stream()
        .sorted()
        .filter(terms -> !poolsOf(terms).isEmpty())
        .flatMap(terms -> remainder.directoryOf(terms.policy()).stream())
        .findFirst()
        .map(strict -> ", or make the policy weighted (%s)".formatted(RelaxCommand.of(strict)))
        .orElse("");
  }

  /** For example "onto 4 datanodes with 200.0 GiB free". */
  public String destination() {
    List<NodeRow> takers = remainder.eligible();
    long free = takers.stream().mapToLong(row -> census.of(idOf(row)).movableBytes()).sum();
    return "onto %s with %s free".formatted(count(takers.size(), "datanode"), size(free));
  }
}
