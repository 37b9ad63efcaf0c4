/** The REST API under {@code /admin/v1}, which namenodes serve. */
@NullMarked
package io.ebbfs.cli.rest;

import org.jspecify.annotations.NullMarked;
