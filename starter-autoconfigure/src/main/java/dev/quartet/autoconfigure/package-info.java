/**
 * Spring Boot auto-configuration for Quartet.
 */
@NullMarked
package dev.quartet.autoconfigure;

import org.jspecify.annotations.NullMarked;
