package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.CheckLeaseRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.RenewLeaseRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A client's open files, and the one thread that keeps them open. */
final class Leases implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Leases.class);

  /** An abort often follows a failure of the namenode, and must not double the wait. */
  private static final Duration ABORT_DEADLINE = Duration.ofSeconds(1);

  private static final Duration CHECK_DEADLINE = Duration.ofSeconds(1);

  private final NamenodeLink namenode;
  private final Map<Lease, EbbOutputStream> open = new ConcurrentHashMap<>();

  /** Repeated until answered, as the renewals for other files would keep these open too. */
  private final Set<AbortRequest> unansweredAborts = ConcurrentHashMap.newKeySet();

  private final ScheduledExecutorService renewer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("ebb-lease-renewer").setDaemon(true).build());
  private @Nullable Future<?> renewals;
  private long renewEveryMillis = Long.MAX_VALUE;

  /** One file's part in the client's lease. */
  final class Lease {
    private final CreateResponse file;

    private Lease(CreateResponse file) {
      this.file = file;
    }

    /**
     * Throws if the namenode says that the file is no longer this writer's. Its silence proves
     * nothing, and must not stop a write that needs only datanodes.
     */
    void check() throws EbbException {
      CheckLeaseRequest request =
          CheckLeaseRequest.newBuilder()
              .setClient(namenode.clientId())
              .setInode(file.getInode())
              .setGeneration(file.getGeneration())
              .build();
      try {
        namenode.callOnce(FileServiceGrpc.getCheckLeaseMethod(), request, CHECK_DEADLINE);
      } catch (EbbException e) {
        if (!e.isRetryable()) {
          throw e;
        }
      }
    }

    void release() {
      open.remove(this);
    }

    void abort() {
      release();
      AbortRequest request =
          AbortRequest.newBuilder()
              .setCall(namenode.nextCallId())
              .setInode(file.getInode())
              .setGeneration(file.getGeneration())
              .build();
      // Once the namenode has missed one abort, closing a client waits for no more of them.
      boolean hopeless = renewer.isShutdown() && !unansweredAborts.isEmpty();
      if (hopeless || !tryAbort(request)) {
        unansweredAborts.add(request);
      }
    }
  }

  Leases(NamenodeLink namenode) {
    this.namenode = namenode;
  }

  synchronized EbbOutputStream hold(CreateResponse file, Function<Lease, EbbOutputStream> opener)
      throws EbbException {
    Lease lease = new Lease(file);
    if (renewer.isShutdown()) {
      lease.abort();
      throw closedEarly();
    }
    // Half the period, so that a slow call still arrives in time.
    long period = Math.max(1, file.getRenewEveryMillis() / 2);
    if (period < renewEveryMillis) {
      if (renewals != null) {
        renewals.cancel(false);
      }
      renewEveryMillis = period;
      renewals = renewer.scheduleWithFixedDelay(this::renew, period, period, TimeUnit.MILLISECONDS);
    }
    EbbOutputStream stream = opener.apply(lease);
    open.put(lease, stream);
    return stream;
  }

  private void renew() {
    unansweredAborts.removeIf(this::tryAbort);
    if (open.isEmpty()) {
      return;
    }
    try {
      namenode.call(
          FileServiceGrpc.getRenewLeaseMethod(),
          RenewLeaseRequest.newBuilder().setClient(namenode.clientId()).build());
    } catch (EbbException e) {
      // A writer whose lease runs out learns that from its next call.
      LOG.debug("Cannot renew the lease: {}", Printable.of(e.getMessage()));
    }
  }

  /** Returns whether the namenode gave its last word. */
  private boolean tryAbort(AbortRequest request) {
    // A write that an interrupt ended must still be cleaned up.
    boolean interrupted = Thread.interrupted();
    try {
      namenode.callOnce(FileServiceGrpc.getAbortMethod(), request, ABORT_DEADLINE);
      return true;
    } catch (EbbException e) {
      LOG.debug("Cannot abort a write: {}", Printable.of(e.getMessage()));
      return !e.isRetryable();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Aborts the files that are still open. */
  @Override
  public synchronized void close() {
    renewer.shutdownNow();
    List.copyOf(open.values()).forEach(stream -> stream.fail(closedEarly()));
  }

  private static EbbException closedEarly() {
    return new EbbException(IO_ERROR, "The client was closed before the file was.");
  }
}
