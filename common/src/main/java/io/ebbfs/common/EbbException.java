package io.ebbfs.common;

import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its message is one sentence for a person: the cause and the next step. */
public final class EbbException extends IOException {
  private final ErrorCode code;
  private final String sentence;
  private long retryAfterMillis;

  @FormatMethod
  public EbbException(ErrorCode code, String format, @Nullable Object... arguments) {
    this.code = code;
    this.sentence = String.format(Locale.ROOT, format, arguments);
  }

  public EbbException(Failure failure) {
    this(failure.getCode(), "%s", failure.getMessage());
    this.retryAfterMillis = failure.getRetryAfterMillis();
  }

  public EbbException causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  /** Says that the same call may succeed after so long, and hardly before. */
  public EbbException retryIn(Duration time) {
    retryAfterMillis = time.toMillis();
    return this;
  }

  public Optional<Duration> retryAfter() {
    return retryAfterMillis > 0
        ? Optional.of(Duration.ofMillis(retryAfterMillis))
        : Optional.empty();
  }

  /** The same failure in other words, with this as its cause. */
  @FormatMethod
  public EbbException reworded(String format, @Nullable Object... arguments) {
    return new EbbException(code, format, arguments)
        .retryIn(Duration.ofMillis(retryAfterMillis))
        .causedBy(this);
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return sentence;
  }

  /** Whether the same call may succeed if it is simply sent again; see {@link #retryAfter}. */
  public boolean isRetryable() {
    return code == ErrorCode.NOT_READY
        || code == ErrorCode.STANDBY
        || code == ErrorCode.IN_PROGRESS
        || code == ErrorCode.STRICT_POLICY
        || code == ErrorCode.UNREACHABLE;
  }

  public Failure toFailure() {
    return Failure.newBuilder()
        .setCode(code)
        .setMessage(sentence)
        .setRetryAfterMillis(retryAfterMillis)
        .build();
  }
}
