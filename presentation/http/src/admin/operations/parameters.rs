//! What a route takes, as the OpenAPI document describes it.

use std::marker::PhantomData;

use hookproof_application::parameters::{Form, FromParams, Parameter};
use hookproof_domain::history::Paging;
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{
        ArrayBuilder, ObjectBuilder, RefOr, Required, Schema, Type,
        path::{self, ParameterBuilder, ParameterIn},
    },
};

/// The parameters that a `T` is read from: in the query, or as the fields of a body.
pub(super) struct Takes<T>(PhantomData<T>);

impl<T: FromParams> IntoParams for Takes<T> {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<path::Parameter> {
        let in_query = |parameter: Parameter| {
            ParameterBuilder::new()
                .name(parameter.name)
                .parameter_in(ParameterIn::Query)
                .required(Required::False)
                .description(Some(parameter.help))
                .schema(Some(schema(parameter)))
                .build()
        };
        T::parameters().into_iter().map(in_query).collect()
    }
}

impl<T: FromParams> PartialSchema for Takes<T> {
    fn schema() -> RefOr<Schema> {
        let mut body = ObjectBuilder::new();
        for parameter in T::parameters() {
            body = body.property(parameter.name, schema(parameter));
            if parameter.form == Form::RequiredName {
                body = body.required(parameter.name);
            }
        }
        body.into()
    }
}

impl<T: FromParams> ToSchema for Takes<T> {}

fn schema(Parameter { form, help, .. }: Parameter) -> RefOr<Schema> {
    let of_type = |kind: Type| ObjectBuilder::new().schema_type(kind).description(Some(help));
    match form {
        Form::Ids => ArrayBuilder::new().items(String::schema()).min_items(Some(1)).description(Some(help)).into(),
        Form::Flag => of_type(Type::Boolean).into(),
        Form::PageSize => of_type(Type::Integer)
            .minimum(Some(1))
            .maximum(Some(Paging::MAX_LIMIT))
            .default(Some(Paging::DEFAULT_LIMIT.into()))
            .into(),
        Form::Text | Form::Name | Form::RequiredName | Form::Time | Form::Offset | Form::List => {
            of_type(Type::String).into()
        }
    }
}
