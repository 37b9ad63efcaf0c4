package io.ebbfs.namenode.forecast;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static io.ebbfs.namenode.editlog.NodeRows.isEvacuating;

import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.Prospect;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.SafeModeStatus;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** What a reader of a forecast must know besides its figures. */
final class Caveats {
  private final Proposal proposal;
  private final List<String> warnings = new ArrayList<>();

  private Caveats(Proposal proposal) {
    this.proposal = proposal;
  }

  static List<String> of(
      Proposal proposal, Prospect prospect, Census census, SafeModeStatus safeMode) {
    Caveats caveats = new Caveats(proposal);
    if (proposal.evacuates()) {
      caveats.ofTargets(prospect, census);
      caveats.ofBlocks(prospect);
    }
    caveats.ofOtherDrains(prospect);
    if (safeMode.getOn() && prospect.copies().blocks() > 0) {
      caveats.warnings.add("Nothing is copied until safe mode ends. " + safeMode.getReason());
    }
    return caveats.warnings;
  }

  private void ofTargets(Prospect prospect, Census census) {
    about(
        row -> row.getAdminState() == AdminState.DECOMMISSIONED,
        "Already decommissioned, with nothing to move: %s.");
    about(NodeRows::isEvacuating, "Already being evacuated, so only what is left counts: %s.");
    about(
        row -> isEvacuating(row) && row.getDrain().getPaused(),
        "Paused, so the time counts from 'ebb drain resume': %s.");
    Predicate<NodeRow> blind = row -> prospect.blind().contains(idOf(row));
    about(
        blind,
        "It is not known all that is on %s, so the figures are for every block that is short.");
    about(
        blind
            .negate()
            .and(row -> row.getAdminState() != AdminState.DECOMMISSIONED)
            .and(row -> !census.of(idOf(row)).blockListKnown()),
        "The replicas of %s are still being listed, so the figures may be too low; ask again"
            + " shortly.");
  }

  private void about(Predicate<NodeRow> which, String sentence) {
    List<NodeRow> nodes = proposal.targets().stream().filter(which).toList();
    if (!nodes.isEmpty()) {
      warnings.add(sentence.formatted(NodeRows.namesOf(nodes)));
    }
  }

  private void ofBlocks(Prospect prospect) {
    if (prospect.openBlocks() > 0) {
      warnings.add(
          "The bytes leave out %s still being written, which the drain would seal and then copy."
              .formatted(count(prospect.openBlocks(), "block")));
    }
    if (prospect.droppingToOneRack() > 0) {
      warnings.add(
          "%s would drop from two racks to one, and be lost with that rack."
              .formatted(count(prospect.droppingToOneRack(), "block")));
    }
    if (proposal.verify()) {
      warnings.add("The time leaves out reading the copies again, which --verify asks for.");
    }
  }

  private void ofOtherDrains(Prospect prospect) {
    if (prospect.others().blocks() > 0) {
      warnings.add(
          "The fills include %s more (%s), for other drains and for repair."
              .formatted(
                  count(prospect.others().blocks(), "block"), size(prospect.others().bytes())));
    }
    if (prospect.othersBlocked() > 0) {
      warnings.add(
          "The drains that are under way could not move %s; see 'ebb drain status'."
              .formatted(count(prospect.othersBlocked(), "block")));
    }
  }
}
