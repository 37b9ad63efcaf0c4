package io.ebbfs.cli.events;

import static io.ebbfs.cli.ScriptedNamenode.AWAY;
import static io.ebbfs.proto.EventServiceGrpc.getListEventsMethod;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.cli.ScriptedNamenode;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.EventsPage;
import io.ebbfs.proto.EventsRequest;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ebb events} against a scripted namenode. */
class EventsCommandTest {
  @TempDir Path dir;
  private ScriptedNamenode namenode;

  @BeforeEach
  void serve() throws IOException {
    namenode = new ScriptedNamenode(dir);
  }

  @AfterEach
  void stop() {
    namenode.close();
  }

  @Test
  void allPagesGoIntoOneDocument() throws IOException {
    namenode.answer(getListEventsMethod(), page(7), page(8), EventsPage.getDefaultInstance());

    assertThat(namenode.ebb("events --json").json().get("events").findValuesAsText("id"))
        .containsExactly("7", "8");
    assertThat(namenode.asked(EventsRequest.class))
        .map(EventsRequest::getAfter)
        .containsExactly(0L, 7L, 8L);
  }

  @Test
  void followingPrintsAnEventALineAndOutlastsARestart() {
    Status end = Status.PERMISSION_DENIED;
    namenode.answer(
        getListEventsMethod(), page(7), EventsPage.getDefaultInstance(), AWAY, page(8), end);

    assertThat(namenode.ebb("events --follow --json").out().lines())
        .satisfiesExactly(
            line -> assertThat(line).startsWith("{\"id\":7,").endsWith("}"),
            line -> assertThat(line).startsWith("{\"id\":8,").endsWith("}"));
  }

  private static EventsPage.Builder page(long id) {
    return EventsPage.newBuilder().addEvents(Event.newBuilder().setId(id).setWhat("two\nlines"));
  }
}
