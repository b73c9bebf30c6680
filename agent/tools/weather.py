"""The weather, from Open-Meteo."""

from typing import Any

import aiohttp
from langchain.tools import tool

from agent.tools.rule import ToolRule
from config.language import language_of
from config.texts.agent import CHECKING_WEATHER
from config.tools import WeatherSettings

NOW = ("temperature_2m", "relative_humidity_2m", "precipitation", "wind_speed_10m")
DAILY = ("temperature_2m_min", "temperature_2m_max", "precipitation_sum")
DAYS = 3
SKIES = {
    "clear": (0, 1),
    "partly cloudy": (2,),
    "overcast": (3,),
    "fog": (45, 48),
    "drizzle": (51, 53, 55),
    "freezing rain": (56, 57, 66, 67),
    "rain": (61, 63, 80, 81),
    "heavy rain": (65, 82),
    "snow": (71, 73, 77, 85),
    "heavy snow": (75, 86),
    "thunderstorm": (95, 96, 99),
}
"""By WMO weather code."""


def weather_rule(settings: WeatherSettings, key: str | None) -> ToolRule:
    async def get(url: str, **query: str | float | None) -> Any:
        given = {k: v for k, v in {**query, "apikey": key}.items() if v not in (None, "")}
        async with (
            aiohttp.ClientSession(raise_for_status=True, trust_env=True) as session,
            session.get(url, params={k: str(v) for k, v in given.items()}) as response,
        ):
            return await response.json()

    @tool
    async def weather(city: str, country_code: str = "") -> str:
        """A city's weather now and for three days. Give "深圳" or "Portland, Maine", and a code
        such as CN."""
        found = await get(
            settings.geocoding_url,
            name=city.replace("，", ",").strip(),
            count=1,
            language=language_of(city),
            countryCode=country_code.upper(),
        )
        if not found.get("results"):
            return "No such city was found. Try its English name alone, or ask the person."
        place = found["results"][0]
        forecast = await get(
            settings.forecast_url,
            latitude=place["latitude"],
            longitude=place["longitude"],
            current=",".join(("weather_code", *NOW)),
            daily=",".join(("weather_code", *DAILY)),
            forecast_days=DAYS,
            timezone="auto",
        )
        return _report(place, forecast)

    return ToolRule(weather, CHECKING_WEATHER, outbound=True)


def _report(place: dict[str, Any], forecast: dict[str, Any]) -> str:
    where = ", ".join(place[part] for part in ("name", "admin1", "country") if place.get(part))
    daily = forecast["daily"]
    days = [dict(zip(daily, row, strict=True)) for row in zip(*daily.values(), strict=True)]
    return "\n".join(
        [
            f"Weather in {where}, from Open-Meteo.com:",
            f"Now, {_line(forecast['current'], forecast['current_units'], NOW)}",
            *(_line(day, forecast["daily_units"], DAILY) for day in days),
        ]
    )


def _line(values: dict[str, Any], units: dict[str, str], names: tuple[str, ...]) -> str:
    sky = [words for words, codes in SKIES.items() if values["weather_code"] in codes]
    figures = [f"{n} {values[n]} {units[n]}" for n in names if values[n] is not None]
    return f"{values['time']}: {', '.join([*sky, *figures])}"
