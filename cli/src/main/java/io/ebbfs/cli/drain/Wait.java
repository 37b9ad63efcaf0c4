package io.ebbfs.cli.drain;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Poller;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Waits until nodes may be switched off, and shows their progress meanwhile. */
public final class Wait {
  /** The state to wait for, and the only one that leads to it. */
  public enum Goal {
    EVACUATION(AdminState.DECOMMISSION_INPROGRESS, AdminState.DECOMMISSIONED),
    MAINTENANCE(AdminState.ENTERING_MAINTENANCE, AdminState.IN_MAINTENANCE);

    private final AdminState onTheWay;
    private final AdminState reached;

    Goal(AdminState onTheWay, AdminState reached) {
      this.onTheWay = onTheWay;
      this.reached = reached;
    }

    /** Whether some have yet to reach it, and all can. */
    public boolean isAwaited(DrainsResponse status) {
      List<AdminState> states = status.getDrainsList().stream().map(DrainStatus::getState).toList();
      return status.getNotDrainingCount() == 0
          && states.contains(onTheWay)
          && List.of(onTheWay, reached).containsAll(states);
    }
  }

  private final Goal goal;
  private final Duration patience;

  Wait(Goal goal, @Nullable String timeout) {
    this.goal = goal;
    this.patience = Quantities.timeout(timeout);
  }

  /** Reads the options {@code --wait} and {@code --timeout} of a command that starts something. */
  public static Optional<Wait> ifAsked(boolean wait, Goal goal, @Nullable String timeout) {
    if (!wait && timeout != null) {
      throw new UsageException("--timeout needs --wait");
    }
    return wait ? Optional.of(new Wait(goal, timeout)) : Optional.empty();
  }

  /** Makes a change first. What that says is progress, since the result is the wait's. */
  public ExitCode after(Outcomes.Change change, Context context, List<String> targets)
      throws IOException, InterruptedException {
    Outcome outcome = Outcomes.make(context, change);
    outcome.getWarningsList().forEach(context.console()::warn);
    outcome.getChangesList().forEach(context.console()::note);
    return run(context, targets);
  }

  ExitCode run(Context context, List<String> targets) throws IOException, InterruptedException {
    Console console = context.console();
    DrainsResponse status = follow(context, targets);
    if (context.json()) {
      console.printJson(new DrainJson(status));
    }
    List<String> strays = strays(status);
    if (!strays.isEmpty()) {
      console.error(notOnTheWay(String.join(", ", strays)));
      return ExitCode.FAILED;
    }
    List<DrainStatus> unfinished = unfinished(status);
    if (!unfinished.isEmpty()) {
      unfinished.forEach(drain -> DrainText.details(drain).forEach(console::note));
      console.error(timedOut(unfinished.stream().map(DrainStatus::getNode).collect(joining(", "))));
      return ExitCode.FAILED;
    }
    if (!context.json()) {
      status.getDrainsList().forEach(drain -> console.print(DrainText.headline(drain)));
    }
    return ExitCode.DONE;
  }

  private DrainsResponse follow(Context context, List<String> targets)
      throws EbbException, InterruptedException {
    try (Poller<DrainsResponse> poller = new Poller<>(context, admin -> admin.drains(targets));
        DrainProgress progress = new DrainProgress(context.console())) {
      DrainsResponse status = poller.first();
      status.getWarningsList().forEach(context.console()::warn);
      while (goal.isAwaited(status) && poller.waited().compareTo(patience) < 0) {
        progress.show(status.getDrainsList(), poller.waited());
        status = poller.next().orElse(status);
      }
      return status;
    }
  }

  private List<DrainStatus> unfinished(DrainsResponse status) {
    return status.getDrainsList().stream()
        .filter(drain -> drain.getState() == goal.onTheWay)
        .toList();
  }

  /** The targets that no amount of waiting brings to the goal. */
  private List<String> strays(DrainsResponse status) {
    List<String> strays = new ArrayList<>(status.getNotDrainingList());
    for (DrainStatus drain : status.getDrainsList()) {
      if (drain.getState() != goal.onTheWay && drain.getState() != goal.reached) {
        strays.add(
            drain.getNode() + " (" + Ascii.toLowerCase(Labels.state(drain.getState())) + ")");
      }
    }
    return strays;
  }

  private String notOnTheWay(String nodes) {
    return switch (goal) {
      case EVACUATION ->
          "No drain is running for %s; start one with 'ebb drain start'.".formatted(nodes);
      case MAINTENANCE ->
          "The maintenance of %s has ended or was cancelled; 'ebb events' says which."
              .formatted(nodes);
    };
  }

  private String timedOut(String nodes) {
    String time = Units.time(patience);
    return switch (goal) {
      case EVACUATION ->
          "The drain did not finish within %s, and has not been cancelled; do not remove %s yet."
              .formatted(time, nodes);
      case MAINTENANCE ->
          "The copies were not ready within %s, and the work goes on; do not stop %s yet."
              .formatted(time, nodes);
    };
  }
}
