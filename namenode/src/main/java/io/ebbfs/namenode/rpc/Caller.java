package io.ebbfs.namenode.rpc;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.namespace.User;
import io.grpc.Context;
import java.util.function.BooleanSupplier;

/** Who made the call that this thread is handling, as the {@link Gate} found. */
final class Caller {
  static final Context.Key<Pass> KEY = Context.key("pass");

  private Caller() {}

  static Pass pass() {
    return requireNonNull(KEY.get(), "the service is not behind a gate");
  }

  static Principal principal() {
    return pass().principal();
  }

  static User user() {
    return User.of(principal());
  }

  static String host() {
    return pass().origin();
  }

  /** As "user@address". */
  static String who() {
    return principal().user() + "@" + host();
  }

  /** Tells any thread whether the call has been cancelled, or its deadline has passed. */
  static BooleanSupplier hasGone() {
    return Context.current()::isCancelled;
  }
}
