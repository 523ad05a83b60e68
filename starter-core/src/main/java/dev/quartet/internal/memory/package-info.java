/**
 * Memory mode: a private H2 database for the one store, and what only that mode needs.
 */
@NullMarked
package dev.quartet.internal.memory;

import org.jspecify.annotations.NullMarked;
