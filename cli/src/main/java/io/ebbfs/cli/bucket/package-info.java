/** The commands for buckets and their versions. */
@NullMarked
package io.ebbfs.cli.bucket;

import org.jspecify.annotations.NullMarked;
