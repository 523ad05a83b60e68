/**
 * Runs Quartet and its peers side by side on one PostgreSQL.
 */
@NullMarked
package dev.quartet.benchmarks;

import org.jspecify.annotations.NullMarked;
