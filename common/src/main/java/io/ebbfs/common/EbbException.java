package io.ebbfs.common;

import com.google.errorprone.annotations.FormatMethod;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An expected failure. Its message is one sentence for a person: the cause and the next step. */
public final class EbbException extends IOException {
  private final ErrorCode code;
  private final String sentence;

  @FormatMethod
  public EbbException(ErrorCode code, String format, @Nullable Object... arguments) {
    this.code = code;
    this.sentence = String.format(Locale.ROOT, format, arguments);
  }

  public EbbException(Failure failure) {
    this(failure.getCode(), "%s", failure.getMessage());
  }

  public EbbException causedBy(Throwable cause) {
    initCause(cause);
    return this;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return sentence;
  }

  /** Whether the same call may succeed if it is simply sent again. */
  public boolean isRetryable() {
    return code == ErrorCode.NOT_READY
        || code == ErrorCode.IN_PROGRESS
        || code == ErrorCode.UNREACHABLE;
  }

  public Failure toFailure() {
    return Failure.newBuilder().setCode(code).setMessage(sentence).build();
  }
}
