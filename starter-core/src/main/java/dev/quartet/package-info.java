/**
 * Quartet's public API. Every package below this one is internal, unless its own
 * description says otherwise.
 */
@NullMarked
package dev.quartet;

import org.jspecify.annotations.NullMarked;
