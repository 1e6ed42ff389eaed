"""The kind of script that an agent writes: whose creatinine is rising? The data is made up."""
import matplotlib.pyplot as plt
import pandas as pd

labs = pd.read_csv("labs.csv", parse_dates=["date"])
print(len(labs), "results")

by_patient = labs.pivot(index="date", columns="patient", values="creatinine_umol_l")
by_patient.plot(marker="o", ylabel="Creatinine (µmol/L)")
plt.savefig("creatinine.png")

labs.dropna(subset=["note"]).to_csv("notes.csv", index=False)

rise = by_patient.iloc[-1] / by_patient.iloc[0] - 1
{"rising": rise.idxmax(), "by_percent": round(100 * rise.max())}
