package io.ebbfs.cli.events;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Poller;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.Event;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Lists the record of admin actions. */
@Command(
    name = "events",
    description = "Lists admin actions, oldest first, with when, who and what.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb events", "  ebb events --follow --json"})
public final class EventsCommand implements Action {
  @Option(
      names = "--follow",
      description = "Goes on to print each new one, until it is interrupted.")
  private boolean follow;

  private long lastId;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Console console = context.console();
    List<Event> events = new ArrayList<>();
    try (EbbAdmin admin = context.admin()) {
      for (List<Event> page = nextPage(admin); !page.isEmpty(); page = nextPage(admin)) {
        events.addAll(page);
      }
    }
    if (context.json() && !follow) {
      console.printJson(new EventsJson(events));
      return ExitCode.DONE;
    }
    printLines(context, events);
    if (follow) {
      try (Poller<List<Event>> poller = new Poller<>(context, this::nextPage)) {
        while (true) {
          printLines(context, poller.nextAnswer());
        }
      }
    }
    if (events.isEmpty()) {
      console.note("No admin action has been recorded.");
    }
    return ExitCode.DONE;
  }

  private List<Event> nextPage(EbbAdmin admin) throws EbbException {
    List<Event> page = admin.eventsAfter(lastId).getEventsList();
    if (!page.isEmpty()) {
      lastId = page.get(page.size() - 1).getId();
    }
    return page;
  }

  private static void printLines(Context context, List<Event> events) throws IOException {
    Console console = context.console();
    for (Event event : events) {
      if (context.json()) {
        console.printJsonLine(json -> EventsJson.write(json, event));
      } else {
        console.printFields(
            Labels.time(event.getMillis()),
            event.getWho(),
            event.getKind().name(),
            event.getTarget().isEmpty() ? "-" : event.getTarget(),
            event.getWhat());
      }
    }
  }
}
