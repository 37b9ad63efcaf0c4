/** The Java client: files through {@link EbbClient}, the cluster through {@link EbbAdmin}. */
@NullMarked
package io.ebbfs.client;

import org.jspecify.annotations.NullMarked;
