package io.ebbfs.cli.bucket;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.proto.BucketStatus;
import java.io.IOException;
import java.util.List;

/** Buckets in JSON. Scripts rely on these names. */
public record BucketsJson(List<BucketStatus> buckets) implements Json.Document {
  @Override
  public void writeFields(JsonGenerator json) throws IOException {
    Json.writeObjects(json, "buckets", buckets, BucketsJson::write);
  }

  private static void write(JsonGenerator json, BucketStatus bucket) throws IOException {
    json.writeStringField("path", bucket.getSite().getBucket());
    json.writeNumberField("versions", bucket.getVersions());
    json.writeNumberField("bytes", bucket.getBytes());
    Json.writeStrings(json, "targets", bucket.getTargetsList());
    json.writeObjectField(
        "expireNoncurrentSeconds",
        bucket.hasLifecycle() ? bucket.getLifecycle().getExpireNoncurrentMillis() / 1e3 : null);
    json.writeNumberField("keep", bucket.getLifecycle().getKeep());
  }
}
