package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.NodeRows.namesOf;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;

import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Nodes that are staying but take no copies, and how an operator would get them to. */
record Sidelined(List<NodeRow> readOnly, List<NodeRow> inMaintenance, List<NodeRow> pending) {
  static Sidelined among(List<NodeRow> rows, Set<String> pendingPools) {
    return new Sidelined(
        rows.stream().filter(row -> row.getAdminState() == READ_ONLY && !row.getDead()).toList(),
        rows.stream().filter(NodeRows::isInMaintenance).toList(),
        rows.stream()
            .filter(row -> row.getAdminState() == NORMAL && !row.getDead())
            .filter(row -> pendingPools.contains(Pool.nameOf(row.getAddress())))
            .toList());
  }

  static Set<String> pendingPools(View view) {
    Set<String> pending = new HashSet<>();
    view.scan(
        Schema.POOLS,
        (name, pool) -> {
          if (pool.getPending()) {
            pending.add(name);
          }
          return true;
        });
    return pending;
  }

  /** Empty, or a clause such as ", and no copies go to dn3 (read-only)". */
  String clause() {
    List<String> parts = new ArrayList<>();
    if (!pending.isEmpty()) {
      parts.add(namesOf(pending) + " (in a pending pool)");
    }
    if (!readOnly.isEmpty()) {
      parts.add(namesOf(readOnly) + " (read-only)");
    }
    if (!inMaintenance.isEmpty()) {
      parts.add(namesOf(inMaintenance) + " (in maintenance)");
    }
    return parts.isEmpty() ? "" : ", and no copies go to " + String.join(" or ", parts);
  }

  /** The remedies that need no new hardware, then {@code otherwise}; capitalised, with no stop. */
  String remedyOr(String otherwise) {
    List<String> steps = new ArrayList<>();
    if (!pending.isEmpty()) {
      steps.add("run 'ebb pool activate %s'".formatted(Pool.nameOf(pending.get(0).getAddress())));
    }
    if (!readOnly.isEmpty()) {
      steps.add("make %s writable with 'ebb drain cancel'".formatted(namesOf(readOnly)));
    }
    if (!inMaintenance.isEmpty()) {
      steps.add("wait for the maintenance of %s to end".formatted(namesOf(inMaintenance)));
    }
    steps.add(otherwise);
    String remedy = String.join(", or ", steps);
    return Character.toUpperCase(remedy.charAt(0)) + remedy.substring(1);
  }
}
