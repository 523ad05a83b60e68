/**
 * Serves the REST API and the pages on the application's own Spring MVC server.
 */
@NullMarked
package dev.quartet.dashboard;

import org.jspecify.annotations.NullMarked;
