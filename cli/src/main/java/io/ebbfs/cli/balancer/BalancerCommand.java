package io.ebbfs.cli.balancer;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Booleans;
import com.google.common.primitives.Doubles;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Poller;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.BalancerStatus;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Starts, follows and stops the balancer, which runs in the namenode. */
@Command(
    name = "balancer",
    description = {
      "Evens out how full the datanodes are, and follows the work to its end.",
      "Exits 1 if the cluster is not balanced then. Repairs and drains go first."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb balancer", "  ebb balancer -threshold 5", "  ebb balancer -stop"})
public final class BalancerCommand implements Action {
  public static final double USUAL_THRESHOLD = 10;
  private static final Duration LINE_INTERVAL = Duration.ofSeconds(10);

  @Option(
      names = {"-threshold", "--threshold"},
      paramLabel = "PERCENT",
      description = "How many points a node's fill may be from the mean (default: 10).")
  private @Nullable String threshold;

  @Option(
      names = {"-status", "--status"},
      description = "Shows the present or last run, and starts none.")
  private boolean statusOnly;

  @Option(
      names = {"-stop", "--stop"},
      description = "Ends the present run.")
  private boolean stop;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    BalanceRequest request = request();
    BalancerStatus status;
    try (EbbAdmin admin = context.admin()) {
      status = admin.balance(request);
    }
    if (request.getAction() != BalanceRequest.Action.START) {
      new BalancerRun(status).print(context);
      return ExitCode.DONE;
    }
    BalancerRun run = new BalancerRun(status.getRunning() ? follow(context, status) : status);
    run.print(context);
    if (!run.isBalanced()) {
      context.console().error(run.whyNotBalanced());
    }
    return ExitCode.doneIf(run.isBalanced());
  }

  private BalanceRequest request() {
    if (Booleans.countTrue(threshold != null, statusOnly, stop) > 1) {
      throw new UsageException("Give only one of -threshold, -status and -stop");
    }
    BalanceRequest.Builder request = BalanceRequest.newBuilder();
    if (statusOnly || stop) {
      return request
          .setAction(stop ? BalanceRequest.Action.STOP : BalanceRequest.Action.GET)
          .build();
    }
    return request
        .setAction(BalanceRequest.Action.START)
        .setThreshold(threshold == null ? USUAL_THRESHOLD : points(threshold))
        .build();
  }

  private static double points(String text) {
    Double points = Doubles.tryParse(CharMatcher.is('%').trimTrailingFrom(text.strip()));
    if (points == null || !(points >= 0.1 && points <= 100)) {
      throw new UsageException("-threshold must be a number from 0.1 to 100, not '%s'", text);
    }
    return points;
  }

  private static BalancerStatus follow(Context context, BalancerStatus started)
      throws EbbException, InterruptedException {
    Console console = context.console();
    console.note(
        "The balancer runs in the namenode: Ctrl-C leaves it running, and 'ebb balancer -stop' ends"
            + " it.");
    BalanceRequest get = BalanceRequest.newBuilder().setAction(BalanceRequest.Action.GET).build();
    BalancerStatus status = started;
    Duration nextLineAt = Duration.ZERO;
    try (Poller<BalancerStatus> poller = new Poller<>(context, admin -> admin.balance(get));
        ProgressBar bar = console.progressBar("Balancing")) {
      while (status.getRunning()) {
        BalancerRun run = new BalancerRun(status);
        bar.update(
            status.getBytesMoved(), status.getBytesMoved() + status.getBytesLeft(), run.brief());
        if (!console.isTerminal() && poller.waited().compareTo(nextLineAt) >= 0) {
          console.note(run.progress());
          nextLineAt = poller.waited().plus(LINE_INTERVAL);
        }
        status = poller.nextAnswer();
      }
    }
    return status;
  }
}
