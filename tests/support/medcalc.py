"""Turns a MedCalc-Bench case into a request for the library."""
import re

FORMULAS = {
    2: "cockcroft_gault", 3: "ckd_epi_2021", 4: "cha2ds2_vasc", 5: "mean_arterial_pressure",
    6: "bmi", 7: "corrected_calcium", 8: "wells_pe", 9: "mdrd", 10: "ideal_body_weight",
    11: "qtc_bazett", 13: "due_date", 15: "child_pugh", 16: "wells_dvt",
    17: "revised_cardiac_risk_index", 18: "heart_score", 19: "fib4", 20: "centor",
    21: "glasgow_coma_scale", 22: "maintenance_fluids", 23: "meld_na", 24: "steroid_conversion",
    25: "has_bled", 26: "corrected_sodium", 27: "glasgow_blatchford", 28: "apache_ii", 29: "psi",
    30: "serum_osmolality", 31: "homa_ir", 32: "charlson", 33: "feverpain", 36: "caprini",
    38: "free_water_deficit", 39: "anion_gap", 40: "fena", 43: "sofa", 44: "ldl_friedewald",
    45: "curb65", 46: "framingham_hard_chd", 48: "perc", 49: "morphine_equivalents", 51: "sirs",
    56: "qtc_fridericia", 57: "qtc_framingham", 58: "qtc_hodges", 59: "qtc_rautaharju",
    60: "body_surface_area", 61: "target_weight", 62: "adjusted_body_weight", 63: "delta_gap",
    64: "delta_ratio", 65: "corrected_anion_gap", 66: "corrected_delta_gap",
    67: "corrected_delta_ratio", 68: "conception_date", 69: "gestational_age",
}

# Each input, with a pattern for the benchmark's labels that do not simply spell its name.
LABELS = {
    "aa_gradient": "a-a gradient", "alt": "alanine", "ast": "aspartate",
    "alternative_diagnosis": "alternative diag", "anticardiolipin": "anticardiolipin",
    "atherosclerosis": "atherosclerotic|transient", "bedridden": "bedridden", "black": "race",
    "bleeding": "prior major bleeding", "bleeding_medication": "medication usage",
    "bmi": "body mass", "bun": "urea nitrogen", "calf_swelling": "calf",
    "central_venous_access": "central venous", "cerebrovascular_disease": "cerebrovascular",
    "chronic_pulmonary_disease": "pulmonary disease", "collateral_veins": "collateral",
    "copd": "obstructive", "cough_and_coryza_absent": "coryza", "cpap": "airway pressure",
    "creatinine": "operative creatinine", "cvvhd": "veno-venous", "diabetes": "diabetes",
    "dialysis": "^dialysis", "diastolic": "diastolic", "drinks_per_week": "drinks",
    "dvt_signs": "clinical signs", "ecg": "electrocardiogram", "eye": "best eye",
    "factor_v_leiden": "leiden", "family_history": "family history|parent or sibling",
    "fever": "^fever", "fio2": "^fio", "fracture": "fracture", "gcs": "glasgow",
    "hdl": "high-density", "heart_failure": "congestive|cardiac failure", "heart_rate": "pulse",
    "heparin_thrombocytopenia": "heparin", "high_homocysteine": "homocysteine",
    "high_risk_surgery": "elevated-risk", "history": "suspicion", "hypertension": "hypertension",
    "immobilization": "immobilization for", "inflamed_tonsils": "tonsil inflammation",
    "inflammatory_bowel_disease": "bowel", "inr": "^international", "insulin": "insulin",
    "ischemic_heart_disease": "ischemic heart", "labile_inr": "labile",
    "last_period": "menstrual", "leg_swollen": "entire leg", "liver_disease": "liver|hepatic",
    "lupus_anticoagulant": "lupus", "major_surgery": "^major surgery", "malignancy": "malignancy",
    "mechanical_ventilation": "ventilation", "melena": "melena", "motor": "best motor",
    "multiple_trauma": "multiple trauma", "myocardial_infarction": "infarction",
    "nursing_home": "nursing", "organ_insufficiency": "organ failure",
    "other_thrombophilia": "thrombophilia", "oxygen_saturation": "saturation", "paco2": "paco",
    "pao2": "pressure of oxygen", "paralysis": "^paralysis", "pe_most_likely": "#1",
    "peptic_ulcer": "peptic", "pitting_edema": "pitting", "plaster_cast": "plaster cast",
    "platelets": "platelet", "pleural_effusion": "pleural", "pneumonia": "pneumonia",
    "previous_dvt": "documented deep", "previous_pe": "documented pulmonary",
    "prothrombin_20210a": "20210", "qt": "^qt", "rapid_onset": "symptom onset",
    "recent_major_surgery": "^major surgery", "recent_surgery": "^surgery in",
    "renal_disease": "renal disease|kidney", "sepsis": "sepsis", "smoker": "smoking",
    "spinal_cord_injury": "spinal", "stroke": "^stroke|cerebrovascular accident",
    "surgery": "surgery type", "swollen_legs": "swollen legs", "syncope": "syncope",
    "systolic": "systolic", "tender_nodes": "lymph nodes", "tenderness": "tenderness",
    "thromboembolism": "thromboembolism", "tia": "transient", "tonsillar_exudate": "exudate",
    "treated_hypertension": "being treated", "troponin": "troponin",
    "vascular_disease": "^vascular", "verbal": "best verbal", "wbc": "white blood",
}

# What the benchmark records but the published rule does not use.
UNUSED = {
    "apache_ii": "chronic renal failure", "caprini": "sex", "conception_date": "cycle length",
    "feverpain": "occipital|pecarn", "sofa": "hypotension|veno-venous",
}


def input_named(label, names):
    plain = label.replace(" ", "_")
    found = [plain] if plain in names else [
        name for name in names if name in LABELS and re.search(LABELS[name], label)]
    assert len(found) == 1, (label, found)
    return found[0]


def iso_date(text):
    return re.sub(r"^(\d\d)/(\d\d)/(\d{4})$", r"\3-\1-\2", text)


def translate(name, value):
    if isinstance(value, list):
        return {"value": value[0], "unit": value[1]}
    if name == "black":
        return value == "Black"
    if name == "renal_disease" and value == "Severe":
        return True
    return iso_date(value) if isinstance(value, str) else value


def steroid_inputs(given):
    drug, dose, unit = given["input steroid"]
    return {"dose": f"{dose} {unit}", "from_steroid": drug.split()[0],
            "to_steroid": given["target steroid"].split()[0]}


def opioid_inputs(given):
    return {label.lower().removesuffix(" dose").replace(" ", "_"):
            f"{value[0] * given[label + ' Per Day'][0]} {value[1]}/day"
            for label, value in given.items() if label.endswith(" Dose")}


def request_for(case, library):
    formula = FORMULAS[case["calculator_id"]]
    special = {"steroid_conversion": steroid_inputs, "morphine_equivalents": opioid_inputs}
    if formula in special:
        return {"formula": formula, "vars": special[formula](case["inputs"])}
    names = [entry["name"] for entry in library[formula]["inputs"]]
    given = {}
    for label, value in case["inputs"].items():
        if formula not in UNUSED or not re.search(UNUSED[formula], label.lower()):
            name = input_named(label.lower(), names)
            given[name] = given.get(name) is True or translate(name, value)
    return {"formula": formula, "vars": given}


def in_bounds(case, value):
    answer = case["answer"]
    if isinstance(value, dict):
        return [value["weeks"], value["days"]] == [int(n) for n in re.findall(r"\d+", str(answer))]
    if isinstance(value, str):
        return value == iso_date(answer)
    low, high = sorted([case["lower"], case["upper"]])
    return value is not None and low - 1e-9 <= value <= high + 1e-9
