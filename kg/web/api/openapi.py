"""The canned queries as https://spec.openapis.org/oas/v3.1.0"""

from importlib.metadata import version

from flask import Blueprint, Response, jsonify, request

from kg.sparql.canned.files import Canned
from kg.sparql.canned.parameters import DATATYPES, MAX_VALUES, Parameter
from kg.sparql.formats import GRAPHS, SOLUTIONS
from kg.web.context import PAGE_SIZE, view, workspace

routes = Blueprint("openapi", __name__)
Json = dict[str, object]
NUMBERS = {"integer": ("integer", int), "decimal": ("number", float), "double": ("number", float)}
COUNT = {"type": "integer", "minimum": 1, "maximum": 999_999_999}
PAGING = {
    "page": "Without page and pageSize, the answer has all rows.",
    "pageSize": f"Rows on a page; {PAGE_SIZE} if only page is given.",
}
ERROR = {
    "description": "One line that names the cause.",
    "content": {"text/plain": {"schema": {"type": "string"}}},
}


@routes.get("/openapi.json")
def specification() -> Response:
    queries = [query for query in workspace().queries() if not query.error]
    return jsonify(
        openapi="3.1.0",
        info={"title": view().settings.title, "version": version("bibkg")},
        servers=[{"url": request.root_url.rstrip("/")}],
        paths={f"/queries/{query.name}": {"get": _operation(query)} for query in queries},
    )


def _operation(query: Canned) -> Json:
    """Describes one canned query as an OpenAPI GET operation."""
    formats = SOLUTIONS if query.form in ("SELECT", "ASK") else GRAPHS
    parameters = [_parameter(parameter) for parameter in query.parameters]
    parameters.append({"name": "format", "in": "query", "schema": {"enum": list(formats)}})
    content: Json = {media_type: {} for media_type in formats.values()}
    answer: Json = {"description": "The result.", "content": content}
    if query.form == "SELECT":
        parameters += [
            {"name": name, "in": "query", "description": about, "schema": COUNT}
            for name, about in PAGING.items()
        ]
        link = {"description": "The first, previous and next page.", "schema": {"type": "string"}}
        answer["headers"] = {"Link": link}
    return {
        "operationId": query.name,
        "summary": query.summary,
        "description": query.description,
        "tags": query.tags,
        "parameters": parameters,
        "responses": {"200": answer, "default": ERROR},
    }


def _parameter(parameter: Parameter) -> Json:
    """Describes a canned query's parameter for OpenAPI, with its JSON type and default."""
    schema: Json = {"type": "string"}
    defaults: list[object] = [text.strip() for text in parameter.default]
    if parameter.type in NUMBERS:
        name, convert = NUMBERS[parameter.type]
        schema, defaults = {"type": name}, [convert(text) for text in defaults]
    elif parameter.type == "boolean":
        schema, defaults = {"type": "boolean"}, [text == "true" for text in defaults]
    elif parameter.type in DATATYPES:
        schema["pattern"] = f"^({DATATYPES[parameter.type][0]})$"
    elif parameter.type == "iri":
        schema["description"] = "An IRI, or a DOI, key or name that fits one entity."
    if parameter.is_list:
        schema = {"type": "array", "items": schema, "maxItems": MAX_VALUES}
    if defaults:
        schema["default"] = defaults if parameter.is_list else defaults[0]
    name, is_needed = parameter.name, parameter.is_needed
    return {"name": name, "in": "query", "required": is_needed, "schema": schema}
