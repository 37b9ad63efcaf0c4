package io.ebbfs.hadoop;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Principal;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Paths;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.jspecify.annotations.Nullable;

/** The public part of a delegation token: whose it is, and all that a task needs to connect. */
public final class EbbTokenIdentifier extends TokenIdentifier {
  static final Text KIND = new Text("EBB_TOKEN");
  private static final byte FORMAT = 1;

  private final Map<String, String> settings = new TreeMap<>();
  private final List<X509Certificate> authorities = new ArrayList<>();
  private String user = "";
  private Instant expires = Instant.EPOCH;
  private boolean isDefault;

  /** For Hadoop, which then calls {@link #readFields}. */
  public EbbTokenIdentifier() {}

  EbbTokenIdentifier(
      Principal principal,
      boolean isDefault,
      Map<String, String> settings,
      List<X509Certificate> authorities) {
    this.user = principal.user();
    this.expires = principal.expires();
    this.isDefault = isDefault;
    this.settings.putAll(settings);
    this.authorities.addAll(authorities);
  }

  static EbbTokenIdentifier of(Token<?> token) throws IOException {
    EbbTokenIdentifier identifier = new EbbTokenIdentifier();
    identifier.readFields(new DataInputStream(new ByteArrayInputStream(token.getIdentifier())));
    return identifier;
  }

  Config config() throws EbbException {
    return Config.of(Paths.get(""), settings).trusting(authorities);
  }

  boolean isDefault() {
    return isDefault;
  }

  Instant expires() {
    return expires;
  }

  @Override
  public Text getKind() {
    return KIND;
  }

  @Override
  public @Nullable UserGroupInformation getUser() {
    return user.isEmpty() ? null : UserGroupInformation.createRemoteUser(user);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.writeByte(FORMAT);
    out.writeUTF(user);
    out.writeLong(expires.toEpochMilli());
    out.writeBoolean(isDefault);
    out.writeShort(settings.size());
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      out.writeUTF(setting.getKey());
      out.writeUTF(setting.getValue());
    }
    out.writeShort(authorities.size());
    try {
      for (X509Certificate authority : authorities) {
        byte[] encoded = authority.getEncoded();
        out.writeShort(encoded.length);
        out.write(encoded);
      }
    } catch (CertificateException e) {
      throw new IOException("A certificate cannot be put in a delegation token.", e);
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    if (in.readByte() != FORMAT) {
      throw new IOException("That delegation token is not from this version of ebb-hadoop.jar.");
    }
    user = in.readUTF();
    expires = Instant.ofEpochMilli(in.readLong());
    isDefault = in.readBoolean();
    settings.clear();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      settings.put(in.readUTF(), in.readUTF());
    }
    authorities.clear();
    try {
      CertificateFactory certificates = CertificateFactory.getInstance("X.509");
      for (int left = in.readUnsignedShort(); left > 0; left--) {
        byte[] encoded = new byte[in.readUnsignedShort()];
        in.readFully(encoded);
        authorities.add(
            (X509Certificate) certificates.generateCertificate(new ByteArrayInputStream(encoded)));
      }
    } catch (CertificateException e) {
      throw new IOException("A certificate in that delegation token is damaged.", e);
    }
  }

  @Override
  public String toString() {
    return "the Ebb token of " + user + ", until " + expires;
  }
}
