package io.ebbfs.common.rpc;

import com.codahale.metrics.Gauge;
import com.google.common.base.Enums;
import com.google.common.base.Strings;
import com.google.common.util.concurrent.AtomicLongMap;
import io.ebbfs.common.metrics.Latencies;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.proto.BatchServiceGrpc;
import io.ebbfs.proto.ErrorCode;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How long a server's calls take, from their headers to their end, and why they fail. */
final class CallMetrics extends ServerStreamTracer.Factory implements Gauge<Readings> {
  private record Method(String name, Latencies latencies, AtomicLongMap<String> errors) {
    static Method named(String fullName) {
      String withoutPackage = fullName.substring(fullName.indexOf('.') + 1);
      return new Method(withoutPackage, new Latencies(), AtomicLongMap.create());
    }
  }

  private static final String BATCHES = BatchServiceGrpc.getExchangeMethod().getFullMethodName();

  private final Map<String, Method> methods = new ConcurrentHashMap<>();

  @Override
  public ServerStreamTracer newServerStreamTracer(String fullMethodName, Metadata headers) {
    long beganNanos = System.nanoTime();
    return new ServerStreamTracer() {
      private volatile boolean served;

      /** Only for a method that the server has, so no caller can make up a label. */
      @Override
      public void serverCallStarted(ServerCallInfo<?, ?> call) {
        served = true;
        methods.computeIfAbsent(fullMethodName, Method::named);
      }

      @Override
      public void streamClosed(Status status) {
        if (served) {
          // That is how every client ends its stream of batches.
          boolean left =
              fullMethodName.equals(BATCHES) && status.getCode() == Status.Code.CANCELLED;
          record(fullMethodName, beganNanos, left ? Status.OK : status);
        }
      }
    };
  }

  void record(String fullMethodName, long beganNanos, Status ending) {
    Method called = methods.computeIfAbsent(fullMethodName, Method::named);
    called.latencies().record(System.nanoTime() - beganNanos);
    if (!ending.isOk()) {
      called.errors().incrementAndGet(reasonOf(ending));
    }
  }

  /** {@link RpcErrors} describes a status by Ebb's code. Any other is gRPC's own. */
  private static String reasonOf(Status status) {
    ErrorCode own =
        Enums.getIfPresent(ErrorCode.class, Strings.nullToEmpty(status.getDescription())).orNull();
    return Readings.word(own != null ? own : status.getCode());
  }

  @Override
  public Readings getValue() {
    Readings readings = new Readings();
    for (Method method : methods.values()) {
      readings.add(
          "rpc.duration.seconds", Map.of("method", method.name()), method.latencies().counts());
      for (Map.Entry<String, Long> error : method.errors().asMap().entrySet()) {
        readings.add(
            "rpc.errors",
            Map.of("method", method.name(), "reason", error.getKey()),
            error.getValue());
      }
    }
    return readings;
  }
}
