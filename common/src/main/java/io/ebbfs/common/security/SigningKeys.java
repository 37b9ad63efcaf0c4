package io.ebbfs.common.security;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import com.google.common.collect.Comparators;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.OctetSequenceKey;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.TextFile;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The keys behind a cluster's tokens, which only its namenodes have. The first signs, and all of
 * them verify. They are stored as a JSON Web Key Set, and a token is a JSON Web Token under HS256.
 */
public final class SigningKeys {
  private static final int KEY_BITS = 256;
  private static final long MAX_FILE_BYTES = 1 << 20;

  private final List<OctetSequenceKey> keys;

  private SigningKeys(List<OctetSequenceKey> keys) {
    this.keys = keys;
  }

  public static SigningKeys generate() {
    return new SigningKeys(List.of()).rotated();
  }

  public static SigningKeys read(Path file) throws EbbException {
    List<JWK> found;
    try {
      found = JWKSet.parse(TextFile.read(file, MAX_FILE_BYTES)).getKeys();
    } catch (ParseException e) {
      // The parser's words may quote a key.
      found = List.of();
    }
    if (found.isEmpty() || !found.stream().allMatch(SigningKeys::isUsable)) {
      throw new EbbException(
          INVALID_ARGUMENT, "%s does not hold a cluster's keys; copy it from a namenode.", file);
    }
    return new SigningKeys(found.stream().map(JWK::toOctetSequenceKey).toList());
  }

  private static boolean isUsable(JWK key) {
    return key instanceof OctetSequenceKey && key.size() >= KEY_BITS && key.getKeyID() != null;
  }

  /** What {@link #read} reads. It is secret. */
  public String text() {
    return new JWKSet(List.<JWK>copyOf(keys)).toString(false) + "\n";
  }

  /** The one that signs comes first. */
  public List<String> ids() {
    return keys.stream().map(JWK::getKeyID).toList();
  }

  /** These keys, behind a new one. */
  public SigningKeys rotated() {
    try {
      OctetSequenceKey next =
          new OctetSequenceKeyGenerator(KEY_BITS)
              .algorithm(JWSAlgorithm.HS256)
              .keyID(UUID.randomUUID().toString().substring(0, 8))
              .generate();
      return new SigningKeys(Stream.concat(Stream.of(next), keys.stream()).toList());
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Only the key that signs. */
  public SigningKeys withoutOld() {
    return new SigningKeys(keys.subList(0, 1));
  }

  public String sign(Principal principal) {
    return sign(keys.get(0), claimsOf(principal).build());
  }

  /**
   * The same token, but that it expires by {@code end}. It keeps its id, its time of issue and its
   * key, so whatever ends the one ends the other.
   */
  public String shorten(String token, Instant end) throws EbbException {
    Principal bearer = verify(token);
    Claims whole = Claims.of(token);
    return sign(
        key(whole.keyId()),
        claimsOf(bearer)
            .expirationTime(Date.from(Comparators.min(bearer.expires(), end)))
            .claim(Claims.ID_EXPIRES, whole.idExpires().getEpochSecond())
            .build());
  }

  private static JWTClaimsSet.Builder claimsOf(Principal principal) {
    return new JWTClaimsSet.Builder()
        .subject(principal.user())
        .claim(Claims.GROUPS, principal.groups())
        .claim(Claims.ROLE, Principal.nameOf(principal.role()))
        .jwtID(principal.tokenId())
        .issueTime(Date.from(principal.issued()))
        .expirationTime(Date.from(principal.expires()));
  }

  private static String sign(OctetSequenceKey key, JWTClaimsSet claims) {
    SignedJWT token =
        new SignedJWT(
            new JWSHeader.Builder(JWSAlgorithm.HS256).keyID(key.getKeyID()).build(), claims);
    try {
      token.sign(new MACSigner(key));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
    return token.serialize();
  }

  /** Checks the signature, and not the time. */
  public Principal verify(String token) throws EbbException {
    Claims claims = Claims.of(token);
    try {
      SignedJWT parsed = SignedJWT.parse(token);
      // Nimbus skips what is not base64 in a signature, so it takes many texts for one token.
      Base64URL canonical = Base64URL.encode(parsed.getSignature().decode());
      if (!parsed.verify(new MACVerifier(key(claims.keyId())))
          || !canonical.equals(parsed.getSignature())) {
        throw new EbbException(UNAUTHENTICATED, "The token has been altered; ask for a new one.");
      }
      return claims.principal();
    } catch (ParseException | JOSEException | RuntimeException e) {
      throw Claims.notAToken();
    }
  }

  private OctetSequenceKey key(String id) throws EbbException {
    return keys.stream()
        .filter(key -> key.getKeyID().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new EbbException(
                    UNAUTHENTICATED,
                    "The token is another cluster's, or its key has been retired or not yet copied"
                        + " to this namenode; ask an admin for a new one."));
  }
}
