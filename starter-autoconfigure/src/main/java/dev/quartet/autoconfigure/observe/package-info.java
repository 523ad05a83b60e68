/**
 * Health, metrics and tracing, each active when its library is present.
 */
@NullMarked
package dev.quartet.autoconfigure.observe;

import org.jspecify.annotations.NullMarked;
