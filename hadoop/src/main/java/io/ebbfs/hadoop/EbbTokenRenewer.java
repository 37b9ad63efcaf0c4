package io.ebbfs.hadoop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenRenewer;

/** Tells YARN to leave Ebb's tokens alone: one is its user's own, and lasts until its expiry. */
public final class EbbTokenRenewer extends TokenRenewer {
  /** For the service loader. */
  public EbbTokenRenewer() {}

  @Override
  public boolean handleKind(Text kind) {
    return EbbTokenIdentifier.KIND.equals(kind);
  }

  @Override
  public boolean isManaged(Token<?> token) {
    return false;
  }

  @Override
  public long renew(Token<?> token, Configuration conf) throws IOException {
    return EbbTokenIdentifier.of(token).expires().toEpochMilli();
  }

  /** The end of one job must not end its user's token; {@code ebb token revoke} does that. */
  @Override
  public void cancel(Token<?> token, Configuration conf) {}
}
