package io.tieredstore.autoconfigure;

import io.tieredstore.annotation.OnChange;
import io.tieredstore.listener.Change;
import io.tieredstore.listener.Listener;
import io.tieredstore.listener.Sink;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the beans' {@link OnChange} methods, and makes a listener of each. */
final class ListenerMethods {

    private static final int CHANGES_PER_BATCH = 500;

    private ListenerMethods() {}

    static List<Listener<?>> find(
            ConfigurableListableBeanFactory beans, Function<Class<?>, ShardedEntity<?>> entities) {
        var listeners = new ArrayList<Listener<?>>();
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type =
                    ScopedProxyUtils.isScopedTarget(name) ? null : AutoProxyUtils.determineTargetClass(beans, name);
            if (type != null
                    && AnnotationUtils.isCandidateClass(type, OnChange.class)
                    && !type.getName().startsWith("org.springframework.")) {
                MethodIntrospector.MetadataLookup<OnChange> annotated =
                        method -> AnnotatedElementUtils.findMergedAnnotation(method, OnChange.class);
                MethodIntrospector.selectMethods(type, annotated).forEach((method, annotation) -> {
                    String label = ClassUtils.getUserClass(type).getSimpleName() + "." + method.getName();
                    listeners.add(listener(
                            beans.getBean(name),
                            method,
                            label,
                            annotation,
                            entities.apply(entityType(method, type, label))));
                });
            }
        }
        return listeners;
    }

    private static Class<?> entityType(Method method, Class<?> beanType, String label) {
        ResolvableType parameter = method.getParameterCount() == 1
                ? ResolvableType.forMethodParameter(method, 0, beanType)
                : ResolvableType.NONE;
        ResolvableType change = parameter.toClass() == List.class ? parameter.getGeneric(0) : parameter;
        Class<?> entity = change.getGeneric(0).toClass();
        // What an asynchronous method returns says nothing of whether the change was dealt with.
        boolean asynchronous = method.getReturnType() != void.class
                || AnnotatedElementUtils.hasAnnotation(method, org.springframework.scheduling.annotation.Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanType, org.springframework.scheduling.annotation.Async.class);
        if (change.toClass() != Change.class || !ShardedEntity.isOne(entity) || asynchronous) {
            throw new TieredConfigurationException(
                    label + " cannot be an @OnChange method.",
                    "Make it void and not @Async, with one parameter: a Change<E> or a List<Change<E>>, where E is a @Sharded entity.");
        }
        return entity;
    }

    private static <T> Listener<T> listener(
            Object bean, Method method, String label, OnChange annotation, ShardedEntity<T> entity) {
        boolean batches = method.getParameterTypes()[0] == List.class;
        // Through the bean's proxy, so that @Transactional and other aspects apply.
        Method target = AopUtils.selectInvocableMethod(method, bean.getClass());
        ReflectionUtils.makeAccessible(target);
        Sink<T> sink = (changes, stamp) -> {
            try {
                target.invoke(bean, batches ? changes : changes.get(0));
            } catch (InvocationTargetException e) {
                ReflectionUtils.rethrowException(e.getTargetException());
            }
        };
        return new Listener<>(
                annotation.name().isEmpty() ? label : annotation.name(),
                entity,
                entity.model()::fromRow,
                sink,
                batches ? CHANGES_PER_BATCH : 1,
                annotation.attempts(),
                annotation.backfill());
    }
}
