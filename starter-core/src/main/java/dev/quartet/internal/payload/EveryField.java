package dev.quartet.internal.payload;

import com.fasterxml.jackson.annotation.JsonInclude;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.module.SimpleModule;

/**
 * Overrides {@code @JsonInclude}. An empty list that it left out would arrive as null,
 * and any field that it left out would look like one that a deploy has added.
 */
final class EveryField extends SimpleModule {

	private static final long serialVersionUID = 1L;

	@Override
	public void setupModule(SetupContext context) {
		context.insertAnnotationIntrospector(new NopAnnotationIntrospector() {
			@Override
			public JsonInclude.Value findPropertyInclusion(MapperConfig<?> config, Annotated annotated) {
				return JsonInclude.Value.construct(JsonInclude.Include.ALWAYS, JsonInclude.Include.ALWAYS);
			}
		});
	}

}
