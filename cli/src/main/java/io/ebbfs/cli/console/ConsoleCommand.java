package io.ebbfs.cli.console;

import com.google.common.net.HostAndPort;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Hosts;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Ticket;
import java.io.IOException;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** Prints a link that signs in to the console. */
@Command(
    name = "console",
    description = {
      "Prints a link that opens the console in a browser, signed in with your token.",
      "The link works once, and for five minutes. It takes a viewer or an admin."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb console", "  xdg-open \"$(ebb console)\""})
public final class ConsoleCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException {
    Ticket ticket;
    try (EbbAdmin admin = context.admin()) {
      ticket = admin.createTicket();
    }
    // A browser sends no fragment, so the ticket is in no proxy's log.
    String url =
        site(ticket, context.config()) + ConsoleFiles.HOME + "#ticket=" + ticket.getTicket();
    String expiry = Labels.time(ticket.getExpiresMillis());
    Console console = context.console();
    if (context.json()) {
      console.printJson(
          json -> {
            json.writeStringField("url", url);
            json.writeStringField("expiresAt", expiry);
          });
    } else {
      console.print(url);
      console.note("Open this link in a browser by " + expiry + ". It signs in as you, once.");
    }
    return ExitCode.DONE;
  }

  private static String site(Ticket ticket, Config config) {
    return (ticket.getHttps() ? "https://" : "http://")
        + HostAndPort.fromParts(host(ticket, config), ticket.getHttpPort());
  }

  /** A namenode that knows no name of its own is called as this client calls it. */
  private static String host(Ticket ticket, Config config) {
    return Stream.of(ticket.getHttpHost(), config.get(Settings.NAMENODE_ADDRESS).getHost())
        .filter(host -> !Hosts.isWildcard(host))
        .findFirst()
        .orElse("localhost");
  }
}
