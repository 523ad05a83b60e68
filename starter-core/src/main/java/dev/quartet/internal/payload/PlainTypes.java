package dev.quartet.internal.payload;

import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import org.jspecify.annotations.Nullable;

import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Knows the types whose JSON holds every value in full: primitives, a few of the JDK's
 * values, enums, and records of these, where neither an annotation nor a module has a
 * say.
 */
final class PlainTypes {

	private static final Set<Class<?>> VALUES = Set.of(String.class, UUID.class, Instant.class, LocalDate.class);

	private final JsonTypes types;

	private final Map<Class<?>, Predicate<Object>> verdicts = new ConcurrentHashMap<>();

	PlainTypes(JsonTypes types) {
		this.types = types;
	}

	/** Returns true if the value is known to arrive, without reading its JSON. */
	boolean vouchesFor(Object value) {
		Predicate<Object> verdict = verdicts.get(value.getClass());
		return verdict != null && verdict.test(value);
	}

	/**
	 * Judges a type, once. One of its values must have arrived, which rules out a module
	 * that rearranges its fields.
	 */
	void arrived(Class<?> type) {
		if (!verdicts.containsKey(type)) {
			verdicts.put(type, Objects.requireNonNullElse(judge(type, Set.of()), (value) -> false));
		}
	}

	private @Nullable Predicate<Object> judge(Class<?> type, Set<Class<?>> enclosing) {
		if (ClassUtils.isPrimitiveOrWrapper(type) || VALUES.contains(type)) {
			return types.isMappedByJackson(type) ? (value) -> true : null;
		}
		if (!(type.isEnum() || type.isRecord()) || enclosing.contains(type) || isAnnotated(type)
				|| !types.isMappedByJackson(type)) {
			return null;
		}
		return type.isEnum() ? (value) -> true : judgeRecord(type, enclosing);
	}

	private @Nullable Predicate<Object> judgeRecord(Class<?> type, Set<Class<?>> enclosing) {
		Set<Class<?>> path = new HashSet<>(enclosing);
		path.add(type);
		List<Component> components = new ArrayList<>();
		for (RecordComponent component : type.getRecordComponents()) {
			Predicate<Object> content = judge(component.getType(), path);
			Field field = Objects.requireNonNull(ReflectionUtils.findField(type, component.getName()));
			Method accessor = component.getAccessor();
			if (content == null || hasGetter(type, component) || !field.trySetAccessible()
					|| !accessor.trySetAccessible()) {
				return null;
			}
			components.add(new Component(field, accessor, content));
		}
		try {
			Constructor<?> constructor = ReflectionUtils.accessibleConstructor(type,
					components.stream().map((component) -> component.field().getType()).toArray(Class<?>[]::new));
			return (value) -> isRebuiltAlike(value, constructor, components);
		}
		catch (NoSuchMethodException ex) {
			throw new IllegalStateException("A record has no canonical constructor", ex);
		}
	}

	/** The type does not tell whether a constructor or an accessor changes a value. */
	private static boolean isRebuiltAlike(Object value, Constructor<?> constructor, List<Component> components) {
		try {
			@Nullable Object[] arguments = new Object[components.size()];
			for (int i = 0; i < arguments.length; i++) {
				Object argument = components.get(i).accessor().invoke(value);
				if (argument != null && !components.get(i).content().test(argument)) {
					return false;
				}
				arguments[i] = argument;
			}
			Object copy = constructor.newInstance(arguments);
			for (Component component : components) {
				Object sent = component.field().get(value);
				Object rebuilt = component.field().get(copy);
				if (sent != rebuilt && (sent instanceof Record || !Objects.equals(sent, rebuilt))) {
					return false;
				}
			}
			return true;
		}
		catch (ReflectiveOperationException ex) {
			// Reading it back gives the message.
			return false;
		}
	}

	/** Jackson may take such a method in place of the accessor. */
	private static boolean hasGetter(Class<?> type, RecordComponent component) {
		return Arrays.stream(type.getMethods())
			.map(Method::getName)
			.anyMatch((name) -> name.equalsIgnoreCase("get" + component.getName())
					|| name.equalsIgnoreCase("is" + component.getName()));
	}

	private static boolean isAnnotated(Class<?> type) {
		Stream<AnnotatedElement> parameters = Arrays.stream(type.getDeclaredConstructors())
			.flatMap((constructor) -> Arrays.stream(constructor.getParameters()));
		Stream<AnnotatedElement> members = Stream
			.<AnnotatedElement[]>of(new Class<?>[] { type }, type.getDeclaredFields(), type.getDeclaredMethods(),
					type.getMethods(), type.getDeclaredConstructors())
			.flatMap(Arrays::stream);
		return Stream.concat(members, parameters)
			.anyMatch((element) -> MergedAnnotations.from(element, MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
				.isPresent(JacksonAnnotation.class));
	}

	private record Component(Field field, Method accessor, Predicate<Object> content) {
	}

}
