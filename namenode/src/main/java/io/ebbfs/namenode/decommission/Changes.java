package io.ebbfs.namenode.decommission;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one admin action would do to nodes. Nothing is written until {@link #commit}, so an action
 * that is refused half way, or is only a dry run, leaves no trace.
 */
public final class Changes {
  /** Past this, nodes share events, so that one request cannot push all others out of the log. */
  private static final int MAX_SINGLE_EVENTS = 200;

  private static final int NODES_PER_SHARED_EVENT = 50;

  private record Told(String node, Kind kind, String what) {}

  private final List<NodeRow> rows = new ArrayList<>();
  private final List<Told> told = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  /**
   * A node may change more than once. The monitor sees each step.
   *
   * @param what a sentence that follows the node's name and a colon
   */
  public void add(NodeRow after, Kind kind, String what) {
    rows.add(after);
    mention(after, kind, what);
  }

  /** For news of a node whose row stays as it is. */
  public void mention(NodeRow row, Kind kind, String what) {
    told.add(new Told(nameOf(row), kind, what));
  }

  /** For bookkeeping that is no news to an operator. */
  public void addQuietly(NodeRow after) {
    rows.add(after);
  }

  public void warn(String sentence) {
    warnings.add(sentence);
  }

  /** These rows as they would be afterwards. */
  public List<NodeRow> appliedTo(List<NodeRow> before) {
    Map<NodeId, NodeRow> latest = new HashMap<>();
    rows.forEach(row -> latest.put(idOf(row), row));
    return before.stream().map(row -> latest.getOrDefault(idOf(row), row)).toList();
  }

  public Outcome outcome() {
    return Outcome.newBuilder()
        .addAllChanges(told.stream().map(each -> each.node() + ": " + each.what()).toList())
        .addAllWarnings(warnings)
        .build();
  }

  public Outcome commit(Transaction tx, String who) {
    rows.forEach(row -> DrainEdits.put(tx, row));
    if (told.size() <= MAX_SINGLE_EVENTS) {
      told.forEach(each -> EventLog.append(tx, who, each.kind(), each.node(), each.what()));
    } else {
      told.stream()
          .collect(groupingBy(Told::kind, LinkedHashMap::new, toList()))
          .values()
          .forEach(alike -> appendShared(tx, who, alike));
    }
    return outcome();
  }

  private static void appendShared(Transaction tx, String who, List<Told> alike) {
    for (List<Told> part : Lists.partition(alike, NODES_PER_SHARED_EVENT)) {
      Told first = part.get(0);
      EventLog.append(
          tx,
          who,
          first.kind(),
          part.stream().map(Told::node).collect(joining(" ")),
          "%s, such as %s: %s"
              .formatted(count(part.size(), "datanode"), first.node(), first.what()));
    }
  }
}
