package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.testcluster.sim.NamenodeRun.Call;
import java.util.function.Consumer;

/** A client's calls to the namenode. Each is sent again, under its id, until it has an answer. */
final class Client {
  private static final long TIMEOUT = 2 * SECOND;
  private static final long PAUSE = 200 * MILLISECOND;

  final Actor process;

  private final World world;
  private final Events events;
  private final String id;
  private long calls;

  Client(World world, String id) {
    this.world = world;
    this.events = world.events;
    this.id = id;
    this.process = new Actor(events);
  }

  CallId nextCall() {
    return CallId.newBuilder().setClient(id).setNumber(++calls).build();
  }

  <T> void call(Call<T> call, Consumer<T> answered, Consumer<EbbException> refused) {
    new Attempts<>(call, answered, refused).send();
  }

  void mkdir(String path) {
    MkdirRequest request = MkdirRequest.newBuilder().setCall(nextCall()).setPath(path).build();
    call(namenode -> namenode.mkdir(request), done -> {}, events::crashed);
  }

  void delete(String path) {
    DeleteRequest request = DeleteRequest.newBuilder().setCall(nextCall()).setPath(path).build();
    events.log(id, "deletes", path);
    call(namenode -> namenode.delete(request), done -> {}, gone -> {});
  }

  void setReplication(String path, int replication) {
    SetAttributesRequest request =
        SetAttributesRequest.newBuilder()
            .setCall(nextCall())
            .setPath(path)
            .setReplication(replication)
            .build();
    events.log(id, "sets the replication of", path, replication);
    call(namenode -> namenode.setAttributes(request), done -> {}, gone -> {});
  }

  private final class Attempts<T> {
    private final Call<T> call;
    private final Consumer<T> answered;
    private final Consumer<EbbException> refused;
    private int sent;
    private boolean over;

    Attempts(Call<T> call, Consumer<T> answered, Consumer<EbbException> refused) {
      this.call = call;
      this.answered = answered;
      this.refused = refused;
    }

    void send() {
      int attempt = ++sent;
      process.after(TIMEOUT, () -> retry(attempt));
      NamenodeRun namenode = world.namenode.run();
      if (!events.mishap()) {
        namenode.process.after(events.latency(), () -> serve(namenode, attempt));
      }
    }

    private void serve(NamenodeRun namenode, int attempt) {
      namenode.serve(
          call,
          answer -> finish(() -> answered.accept(answer)),
          refusal -> {
            // A writer has something of its own to try against a strict policy.
            if (refusal.isRetryable() && refusal.code() != ErrorCode.STRICT_POLICY) {
              process.after(PAUSE, () -> retry(attempt));
            } else {
              finish(() -> refused.accept(refusal));
            }
          });
    }

    private void retry(int attempt) {
      if (!over && attempt == sent) {
        send();
      }
    }

    private void finish(Runnable outcome) {
      if (!events.mishap()) {
        process.after(
            events.latency(),
            () -> {
              if (!over) {
                over = true;
                outcome.run();
              }
            });
      }
    }
  }
}
